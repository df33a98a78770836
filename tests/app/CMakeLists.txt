floplab_add_tests(cli)
