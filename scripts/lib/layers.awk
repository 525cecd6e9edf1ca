# The rules of check-layers. The input lists the files of the three source folders, one on each line.
# It prints each fault, and writes each dependency between folders to the file `edges`, for tsort.

BEGIN {
  rank_layers("runtime", runtime)
  rank_layers("launcher", launcher)
  rank_layers("packer", packer)
  generated["page_text.hpp"] = 1  # The build writes this header.
}

{ files[NR] = $0; is_file[$0] = 1 }

END {
  for (i = 1; i <= NR; i++) {
    is_source = files[i] ~ /\.(c|cpp|h|hpp|inc)$/
    layer = prefix(files[i], 2)
    if (!(layer in rank) && (is_source || layer != files[i]) && !reported[layer]++)
      print layer " is in no list of layers; see scripts/lib/check-layers"
    if (is_source) check_file(files[i])
  }
}

function rank_layers(top, list,    names, count, n) {
  count = split(list, names, " ")
  for (n = 1; n <= count; n++) rank[top "/" names[n]] = n
}

# prefix("packer/sources/ctest/a.cpp", 2) is "packer/sources".
function prefix(path, count,    parts, total, n, result) {
  total = split(path, parts, "/")
  result = parts[1]
  for (n = 2; n <= count && n <= total; n++) result = result "/" parts[n]
  return result
}

function folder_of(path) {
  sub(/\/[^\/]*$/, "", path)
  return path
}

function check_file(file,    line, number) {
  while ((getline line < file) > 0) {
    number++
    if (line ~ /^ *# *include *["<]/) check_include(file, file ":" number ": ", line)
    else check_code(file, file ":" number ": ", line)
  }
  close(file)
}

function check_include(file, place, line,    parts, name, header, from, to) {
  split(line, parts, /["<>]/)
  name = parts[2]
  header = resolve(file, name)
  if (header == "") {
    if (line ~ /include *"/ && !(name in generated)) print place name " is not a header that this folder can reach"
    return
  }
  if (header ~ / /) {
    print place name " is ambiguous: " header
    return
  }
  from = prefix(file, 2)
  to = prefix(header, 2)
  if (prefix(from, 1) == prefix(to, 1) && (from in rank) && (to in rank) && rank[to] > rank[from])
    print place from " may not include " header
  add_edges(folder_of(file), folder_of(header))
}

# Returns the files that an include of `name` in `file` could mean, joined by " or ". Like the compiler,
# it looks beside the file, in the file's top folder and in runtime/. A name with ".." matches nothing.
function resolve(file, name,    folders, n, path, seen, found) {
  split(folder_of(file) " " prefix(file, 1) " runtime", folders, " ")
  for (n = 1; n <= 3; n++) {
    path = folders[n] "/" name
    if ((path in is_file) && !seen[path]++) found = found (found == "" ? "" : " or ") path
  }
  return found
}

# A dependency of a/x/deep on a/y also counts as a dependency of a/x on a/y.
function add_edges(from, to,    depth) {
  if (from == to) return
  print from, to > edges
  for (depth = 1; prefix(from, depth) == prefix(to, depth); depth++) continue
  print prefix(from, depth), prefix(to, depth) > edges
}

function check_code(file, place, line) {
  gsub(/'([^'\\]|\\.)'|"([^"\\]|\\.)*"/, "", line)
  sub(/\/\/.*/, "", line)
  line = " " line " "
  if (file !~ /^runtime\/report\// && line ~ /[^A-Za-z0-9_](std::c(out|err|log)|f?printf|f?puts|perror|fmt::print) *(\(|<<)/)
    print place "only runtime/report may print"

  if (file !~ /^packer\// || file == "packer/pipeline/assemble.cpp") return
  gsub(/const (kpack::)?Manifest|Manifest const[^A-Za-z0-9_]|Manifest::|struct Manifest;/, "", line)
  if (line ~ /[^A-Za-z0-9_]Manifest[^A-Za-z0-9_]/)
    print place "only packer/pipeline/assemble.cpp may have a Manifest that is not const"
}
