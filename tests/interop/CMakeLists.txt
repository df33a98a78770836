floplab_add_tests(interop)
