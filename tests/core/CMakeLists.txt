floplab_add_tests(core)
