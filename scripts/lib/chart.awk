# Draws the rows of scripts/bench in which kpack meets another tool, as bars of their ratio.
BEGIN { FS = " [|] " }
$1 !~ /without kpack/ && $3 ~ /PyInstaller|makeself|squashfs|zstd|shiv|ctest|nextest|cp -r/ {
  label = substr($1, 3) ": " $3
  gsub(/[`\\]/, "", label)
  if (label in seen) next
  seen[label]
  labels[++count] = label
  speedups[count] = 1 / $5
}
function x_of(speedup) { return 480 + 110 * log(speedup) / log(10) }
END {
  height = 22 * count + 60
  printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"780\" height=\"%d\" font-family=\"sans-serif\" font-size=\"12\">\n", height
  print "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>"
  print "<text x=\"10\" y=\"20\" font-weight=\"bold\">How many times as fast kpack is (logarithmic; left of the line is slower)</text>"
  for (i = 1; i <= count; i++) {
    y = 22 * i + 18
    end = x_of(speedups[i])
    is_faster = speedups[i] >= 1
    printf "<text x=\"10\" y=\"%d\">%s</text>\n", y + 12, labels[i]
    printf "<rect x=\"%.0f\" y=\"%d\" width=\"%.0f\" height=\"16\" fill=\"%s\"/>\n", is_faster ? 480 : end, y, is_faster ? end - 480 : 480 - end, is_faster ? "#2a6fb0" : "#c0582b"
    printf "<text x=\"%.0f\" y=\"%d\">%.3g</text>\n", (is_faster ? end : 480) + 6, y + 12, speedups[i]
  }
  printf "<path d=\"M480 34V%d\" stroke=\"black\"/>\n</svg>\n", height - 14
}
