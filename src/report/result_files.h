#pragma once

#include <string>
#include <vector>

#include "data/run_result.h"

/// The bytes of a run's output files; docs/outputs.md describes them.
namespace sigmaslam {

std::string summary_json(const RunResult& result);

/// Leaves out the objects that are not confirmed.
std::string objects_json(const std::vector<MapObject>& objects);

/// One row for each estimate that has a pose, as trajectory_causal.tum has.
std::string covariance_csv(const std::vector<Estimate>& causal);

/// One page that needs no other file and no network.
std::string report_html(const RunResult& result);

}  // namespace sigmaslam
