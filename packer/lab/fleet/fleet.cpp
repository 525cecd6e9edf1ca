#include "lab/fleet/fleet.hpp"

#include <set>

#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "base/wire.hpp"
#include "lab/fleet/connection.hpp"
#include "process/spawn.hpp"
#include "report/earlier_times.hpp"
#include "report/terminal.hpp"
#include "run/flags.hpp"

namespace kpack {
namespace {

constexpr std::size_t most_hosts = 10'000;

bool is_made_of(std::string_view text, std::string_view punctuation) {
  return std::ranges::all_of(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains(punctuation, {&c, 1});
  });
}

std::string checked_folder(std::string folder) {
  if (folder.starts_with("~/")) folder.erase(0, 2);
  if (folder.empty() || !is_made_of(folder, "._-/+")) {
    throw usage_error(sformat("--remote-dir cannot be {}", shell_quote(folder)),
                      "give a path of letters, digits and ._-+/");
  }
  // A file of the bundle's name there is run and replaced, so the folder must be ours alone.
  return join_path(folder.starts_with('/') ? folder : "./" + folder, "kpack-shipped");
}

// Refuses a flag of the bundle that cannot work on a remote host.
void check_remote_flag(const std::string& name, bool splits) {
  const Flag* flag = find_flag(name);
  if (flag == nullptr) return;
  if (flag == find_flag("--host-name"))
    throw usage_error("--host-name would give all hosts one name", "leave it out");
  if (flag == find_flag("--shard") && splits)
    throw usage_error("--shard cannot go with --mode split", "give one of them");
  if (flag->group == Flag::Group::reports) {
    throw usage_error(name + " after -- would write on each host, and be lost",
                      "give --json, --junit, --html or --output-dir before the --");
  }
  if (flag->group == Flag::Group::instead_of_run) {
    throw usage_error(name + " runs no test, so no report would come back",
                      "give it to the bundle itself, here or through ssh");
  }
}

// Returns what is sent for the file that `flag` names. A host needs only the times of a report.
std::string contents_for(const std::string& flag, const std::string& path) {
  return flag == "--balance" ? encode_earlier_times(read_earlier_times(path)) : read_file(path);
}

// Encodes the bundle's arguments for the wire, with the contents of each file that they name.
std::string encode_request(const FleetOptions& options) {
  Strings arguments = options.arguments;
  if (options.balance_report)
    arguments.insert(arguments.begin(), "--kpack-balance=" + *options.balance_report);
  std::string request;
  bool is_for_tests = false;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    std::string word = arguments[at];
    const std::string flag = is_for_tests ? "" : word.substr(0, word.find('='));
    is_for_tests |= word == "--";
    check_remote_flag(flag, options.mode == "split");
    const std::string plain = without_own_prefix(flag);
    if ((plain == "--skip-file" || plain == "--balance") &&
        (word != flag || at + 1 < arguments.size())) {
      const std::string path = word == flag ? arguments[++at] : word.substr(flag.size() + 1);
      const std::string name = sformat("sent-{}-{}", at, safe_name(name_of(path)));
      request += wire::encode(wire::Kind::file, name) +
                 wire::encode(wire::Kind::data, contents_for(plain, path));
      word = sformat("{}={}", flag, name);
    }
    request += wire::encode(wire::Kind::argument, word);
  }
  return request;
}

// Returns the hosts of --hosts and --hosts-file. Throws Fault::usage.
Strings host_names(const FleetOptions& options) {
  Strings lists = options.hosts;
  if (!options.hosts_file.empty()) {
    for (const auto& line : lines_of(read_file(options.hosts_file)))
      lists.push_back(line.substr(0, line.find('#')));
  }
  Strings names = words(replace_all(join(lists, " "), ",", " "));
  std::set<std::string> seen;
  for (const auto& name : names) {
    if (name.starts_with('-') || !is_made_of(name, "._-@:/+%")) {
      throw usage_error(sformat("{} is no host name", shell_quote(name)),
                        "give NAME, USER@NAME or ssh://USER@NAME:PORT, each in full");
    }
    if (!seen.insert(safe_name(name)).second)
      throw usage_error(name + " is named twice", "name each host once");
  }
  if (names.empty() || names.size() > most_hosts) {
    throw usage_error(
        sformat("{} were named", count_of(names.size(), "host")),
        sformat("give from 1 to {} with --hosts a,b,c or --hosts-file FILE, or give --slurm",
                most_hosts));
  }
  return names;
}

// The ssh or srun command, with the user's options and the program's full path.
Strings find_transport(const FleetOptions& options) {
  const char* flag = options.slurm ? "--slurm" : "--ssh";
  auto command = shell_words(options.slurm ? "srun " + *options.slurm : options.ssh);
  if (!command || command->empty()) {
    throw usage_error(sformat("{} is empty, or leaves a quote open", flag),
                      "write it as for a shell");
  }
  const auto path = find_program(command->front(), Environment::inherited());
  if (!path)
    throw Error(sformat("{} was not found", command->front()), "install it, or put it on PATH");
  command->front() = *path;
  return *command;
}

}  // namespace

std::string safe_name(std::string_view name) {
  std::string plain(name.substr(0, 100));
  for (char& c : plain) c = is_made_of({&c, 1}, "._-@") ? c : '_';
  return plain.empty() || plain[0] == '.' ? "_" + plain : plain;
}

Shipment::Shipment(const FleetOptions& options)
    : bundle(Bundle::open(options.bundle)),
      folder(checked_folder(options.remote_folder)),
      path(join_path(folder, safe_name(name_of(options.bundle)))),
      request(encode_request(options)),
      splits(options.mode == "split") {}

std::string Shipment::own_path(const std::string& token, const std::string& task) const {
  return sformat("{}.{}-{}", path, token, task);
}

// The hard link keeps the host's current copy from being replaced, and gives rsync a file to start
// from. `head` cannot read too much, since nothing more is sent until the script says that it is
// ready. A Slurm task that already has the bundle must still read the bytes sent for other tasks.
std::string Shipment::script(const std::string& token, const std::string& task) const {
  const Strings steps{
      "cd",
      sformat("f={} p={}", path, own_path(token, task)),
      sformat("(umask 077; mkdir -p {}) || exit", folder),
      sformat(R"(test -O {0} || {{ echo "{0} belongs to another user"; exit; }})", folder),
      R"(trap "rm -f $p" EXIT; trap exit HUP INT TERM PIPE)",
      "s=lacks",
      R"(ln $f $p 2>/dev/null && command -v rsync >/dev/null && s=older)",
      sformat(R"sh(test "$($p {} 2>/dev/null </dev/null)" = {} && s=has)sh", wire::identify_flag,
              bundle.fingerprint()),
      sformat(R"(echo; echo {} $(uname -m) $s ${{SLURM_STEP_NUM_TASKS:-1}} $SLURMD_NODENAME)",
              greeting),
      "read -r n || exit",
      R"(if test $s = has; then head -c $n >/dev/null; elif test $n -gt 0; then rm -f $p; head -c $n >$p || exit; fi)",
      "chmod u+x $p || exit",
      sformat("echo {}", ready_line),
      sformat("$p {} $f $(({} + 1))", wire::serve_flag, task),
      "true"};
  return join(steps, "; ");
}

int run_fleet(FleetOptions options) {
  MergeOptions& reports = options.reports;
  const std::string default_json = join_path(options.output_folder, "report.json");
  const std::string default_html = join_path(options.output_folder, "report.html");
  if (reports.json.empty()) reports.json = default_json;
  if (reports.html.empty()) reports.html = default_html;
  const Strings hosts = options.slurm ? Strings{""} : host_names(options);
  const Shipment shipment(options);
  const Strings transport = find_transport(options);
  Merger merger(reports);  // This removes earlier reports, so it comes after every other check.
  // If a flag sends this run's report elsewhere, an old report in the usual place would mislead.
  if (try_real_path(default_json) != try_real_path(reports.baseline)) discard_report(default_json);
  discard_report(default_html);

  Strings paths;
  bool is_bad_usage = true;
  const FleetOutcome outcome = run_connections(options, shipment, transport, hosts);
  for (const Remote& remote : outcome.remotes) {
    paths.push_back(remote.report_path());
    is_bad_usage &= remote.exit_code() == exit_code::usage;
  }
  print_note(sformat("see {}; each host's files are in {}", reports.html,
                     join_path(options.output_folder, "hosts")));
  const int code = merger.merge(paths);
  if (outcome.stop_signal != 0) return exit_code::signal_base + outcome.stop_signal;
  return is_bad_usage ? exit_code::usage : code;
}

}  // namespace kpack
