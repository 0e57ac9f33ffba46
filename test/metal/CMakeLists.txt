# The tests that run on a real GPU. test/metal/build.js builds them for the emulator.
add_executable(metal-test halves.c main.c plans.c ../native/allocator.c)
target_link_libraries(metal-test PRIVATE test-jobs)
add_test(NAME metal-conformance COMMAND metal-test cases 1)
add_test(NAME metal-plans COMMAND metal-test plans)
add_test(NAME metal-halves COMMAND metal-test halves)
