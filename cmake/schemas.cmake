include_guard(GLOBAL)
find_program(FLATC flatc REQUIRED)

# sigmaslam_schemas(NAME)
#
# Compiles each src/NAME/X.fbs into a header that the module NAME includes as "NAME/X_generated.h".
# A schema may include "io/common.fbs".
function(sigmaslam_schemas name)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  file(GLOB schemas CONFIGURE_DEPENDS *.fbs)
  foreach(schema IN LISTS schemas)
    get_filename_component(stem ${schema} NAME_WE)
    set(header ${generated}/${name}/${stem}_generated.h)
    add_custom_command(OUTPUT ${header}
      COMMAND ${FLATC} --cpp --cpp-std c++17 --scoped-enums --keep-prefix
              -I ${PROJECT_SOURCE_DIR}/src -o ${generated}/${name} ${schema}
      DEPENDS ${schema} ${PROJECT_SOURCE_DIR}/src/io/common.fbs)
    target_sources(sigmaslam_${name} PRIVATE ${header})
  endforeach()
  target_include_directories(sigmaslam_${name} SYSTEM PRIVATE ${generated})
  find_package(flatbuffers REQUIRED)
  target_include_directories(sigmaslam_${name} SYSTEM PRIVATE
    $<TARGET_PROPERTY:flatbuffers::flatbuffers,INTERFACE_INCLUDE_DIRECTORIES>)
endfunction()
