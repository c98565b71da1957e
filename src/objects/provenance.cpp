#include "objects/provenance.h"

#include <Eigen/LU>
#include <algorithm>

namespace sigmaslam {

void ObjectProvenance::add(const RunEvidence& piece) {
  const auto same = std::ranges::find(evidence, piece.run, &RunEvidence::run);
  if (same == evidence.end()) {
    evidence.push_back(piece);
  } else if (piece.observations > same->observations) {
    *same = piece;
  }
  if (evidence.size() > kMaxRuns) {
    evidence.erase(std::ranges::min_element(evidence, {}, &RunEvidence::observations));
  }
}

void ObjectProvenance::name_run(RunId run) {
  if (origin.first == kUnnamedRun) origin.first = run;
  for (RunEvidence& piece : evidence) {
    if (piece.run == kUnnamedRun) piece.run = run;
  }
}

bool ObjectProvenance::has(RunId run) const {
  return std::ranges::count(evidence, run, &RunEvidence::run) > 0;
}

Mat3 ObjectProvenance::covariance() const {
  if (evidence.size() == 1) return evidence[0].covariance;
  Mat3 information = Mat3::Zero();
  for (const RunEvidence& piece : evidence) information += piece.covariance.inverse();
  return information.inverse();
}

}  // namespace sigmaslam
