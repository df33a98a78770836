floplab_add_tests(plot)
