"""ROS 2 nodes on the sigmaslam package. docs/ros2.md is the guide."""
