#!/usr/bin/env bash
# Builds with a sanitizer in build-KIND, and runs what it is for. `./dev sanitize` calls it.
set -euo pipefail
kind=$1
folder=build-$kind
work=$folder/work
program=$folder/sigmaslam

compile() {
  cmake -B "$folder" -G Ninja -DSIGMASLAM_PYTHON=OFF -DCMAKE_BUILD_TYPE=Sanitize \
    -DCMAKE_CXX_FLAGS_SANITIZE="-O1 -g1 -DNDEBUG -w $1" >/dev/null
  cmake --build "$folder" --target "${@:2}"
  rm -rf "$work"
  build/sigmaslam simulate --out "$work/room" --set sim.width=320 --set sim.duration=3
}

if [ "$kind" = thread ]; then
  compile -fsanitize=thread live_stress
  TSAN_OPTIONS="suppressions=$PWD/tools/tsan_suppressions.txt" \
    "$folder/tests/live_stress" "$work/room" "$work/live"
else
  # The checks of each pointer would add half to the build, and most of their faults are ASan's too.
  # Under ASan, Eigen would allocate in a way of its own, and Ceres frees our matrices in the usual.
  compile "-fsanitize=address,undefined -fno-sanitize=null,alignment,pointer-overflow,object-size,vptr \
    -DEIGEN_MALLOC_ALREADY_ALIGNED=1" all
  export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
  export LSAN_OPTIONS=suppressions=$PWD/tools/lsan_suppressions.txt
  for test in "$folder"/tests/test_*; do "$test" --gtest_brief=1; done
  "$folder/tests/live_stress" "$work/room" "$work/live"
  run=("$program" run "$work/room" --detections "$work/room/detections.json")
  "${run[@]}" --out "$work/first"
  "${run[@]}" --out "$work/second" --map "$work/first/map.sigmap"
  "$program" merge "$work/first/map.sigmap" "$work/live/first/map.sigmap" --out "$work/merged"
  "$program" export "$work/merged/map.sigmap" --out "$work/exported"
fi
echo "sanitize $kind: clean"
