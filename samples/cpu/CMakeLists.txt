sample_test(cpu reference_test reference_test.cpp)
configure_file(data/product.txt ${tests_folder}/cpu/data/product.txt COPYONLY)
