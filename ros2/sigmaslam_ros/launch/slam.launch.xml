<launch>
  <arg name="params" description="A YAML file with the node's parameters"/>
  <arg name="node" default="slam" description="slam, or objects for the object mapper alone"/>
  <arg name="rviz" default="false"/>
  <arg name="use_sim_time" default="false"/>

  <set_parameter name="use_sim_time" value="$(var use_sim_time)"/>
  <node pkg="sigmaslam_ros" exec="$(var node)" output="screen">
    <param from="$(var params)"/>
  </node>
  <node pkg="rviz2" exec="rviz2" if="$(var rviz)"
        args="-d $(find-pkg-share sigmaslam_ros)/rviz/slam.rviz"/>
</launch>
