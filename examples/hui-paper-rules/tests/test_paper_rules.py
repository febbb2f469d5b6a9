import hui_paper_rules

from hui_framework.testing import plugin_tests

test_rules = plugin_tests(hui_paper_rules)
