#include "stacks/stack_text.hpp"

#include <algorithm>

#include "base/format.hpp"

namespace kpack::stacks {
namespace {

struct Group {
  const ThreadStack* first;
  Strings names;
};

std::vector<Group> group_alike(const std::vector<ThreadStack>& threads) {
  std::vector<Group> groups;
  for (const ThreadStack& each : threads) {
    auto group = std::ranges::find_if(groups, [&](const Group& other) {
      return other.first->stack == each.stack && other.first->role == each.role &&
             other.first->thread.obstacle == each.thread.obstacle;
    });
    if (group == groups.end()) group = groups.insert(group, {&each});
    group->names.push_back(sformat("{} ({})", each.thread.id, each.thread.name));
  }
  return groups;
}

std::string describe_frames(const Stack& stack, Symbols& symbols) {
  std::string text;
  std::size_t number = 0;
  for (auto frame = stack.addresses.begin(); frame != stack.addresses.end();) {
    const Strings& lines = symbols.describe(*frame);
    for (const std::string& line : lines) text += sformat("  #{} {}\n", number++, line);
    const auto next = std::find_if(frame, stack.addresses.end(),
                                   [&](std::uint64_t address) { return address != *frame; });
    if (const auto repeats = static_cast<std::size_t>(next - frame - 1); repeats > 0) {
      text += sformat("  ... and the same call {}\n", count_of(repeats, "more time"));
      number += repeats * lines.size();
    }
    frame = next;
  }
  return stack.has_more ? text + "  ... and more frames, which are not shown\n" : text;
}

}  // namespace

std::string describe_threads(const std::vector<ThreadStack>& threads, Symbols& symbols) {
  std::string text;
  for (const auto& [first, names] : group_alike(threads)) {
    const auto& [thread, stack, role] = *first;
    text += names.size() == 1 ? "Thread " + names.front()
                              : sformat("{} threads, {}", names.size(), some_of(names, 3));
    text += role.empty() ? ":\n" : sformat(", {}:\n", role);
    text += describe_frames(stack, symbols);
    if (thread.obstacle.empty()) continue;
    text += sformat("  {}, because {}.\n",
                    stack.addresses.empty() ? "There is no stack" : "Frames may be missing",
                    thread.obstacle);
  }
  return text;
}

std::string shortened(std::string text, std::size_t size) {
  constexpr std::string_view note = "... The rest of this process's stacks did not fit.\n";
  if (text.size() <= size) return text;
  text.resize(text.rfind('\n', size - note.size() - 1) + 1);
  return text.append(note);
}

}  // namespace kpack::stacks
