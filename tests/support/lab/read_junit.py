"""read_junit.py FILE: prints, as JSON, what the parser junitparser finds in a JUnit report."""

import json
import sys

from junitparser.xunit2 import JUnitXml, TestCase


def describe(case: TestCase) -> dict[str, object]:
    retries = [*case.flaky_failures(), *case.rerun_failures()]
    return {
        "results": [type(result).__name__ for result in [*case.result, *retries]],
        "text": "".join(result.text or "" for result in case.result),
        "traces": [retry.stack_trace for retry in retries],
        "output": case.system_out,
        "properties": [[each.name, each.value] for each in case.properties()],
    }


suites = list(JUnitXml.fromfile(sys.argv[1]))
found = {
    "cases": {case.name: describe(case) for suite in suites for case in suite},
    "properties": [[each.name, each.value] for suite in suites for each in suite.properties()],
}
json.dump(found, sys.stdout)
