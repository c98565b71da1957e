from setuptools import setup

NAME = "sigmaslam_ros"

setup(
    name=NAME,
    version="0.1.0",
    packages=[NAME],
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", ["launch/slam.launch.xml"]),
        (f"share/{NAME}/rviz", ["rviz/slam.rviz"]),
    ],
    entry_points={
        "console_scripts": [f"slam = {NAME}.slam_node:main", f"objects = {NAME}.object_node:main"]
    },
)
