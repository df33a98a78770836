floplab_add_tests(analysis)
