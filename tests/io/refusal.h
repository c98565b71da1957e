#pragma once

#include <gmock/gmock.h>

#include <string>

#include "base/error.h"
#include "base/random.h"

namespace sigmaslam::test {

/// The message of the InputError that `action` throws; empty if it throws none.
template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

/// With a few bytes changed, dropped or repeated.
inline std::string damaged(std::string bytes, Random& random) {
  constexpr std::string_view kTroublesome = "0-9e.,:;[]{}&*#\"\n \xFF";
  for (int edits = 1 + random.below(3); edits > 0 && !bytes.empty(); --edits) {
    const int at = random.below(static_cast<int>(bytes.size()));
    if (random.chance(0.6)) {
      bytes[at] = kTroublesome[random.below(kTroublesome.size())];
    } else if (random.chance(0.5)) {
      bytes.erase(at, 1 + random.below(8));
    } else {
      bytes.insert(at, bytes.substr(at, 1 + random.below(8)));
    }
  }
  return bytes;
}

}  // namespace sigmaslam::test
