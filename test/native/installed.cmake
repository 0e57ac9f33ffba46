# Installs the build in BUILD, moves the result, and builds and runs programs against it.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(root ${BUILD}/installed)
file(REMOVE_RECURSE ${root})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${root}/first)
file(RENAME ${root}/first ${root}/moved)
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${root}/consumer -DCMAKE_PREFIX_PATH=${root}/moved)
run(${CMAKE_COMMAND} --build ${root}/consumer)
run(${CMAKE_CTEST_COMMAND} --test-dir ${root}/consumer --output-on-failure --no-tests=error)
