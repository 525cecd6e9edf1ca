"""The packer runs this script with the chosen interpreter, to learn what a bundle must hold.

The argument is a folder with job.json. The script writes answer.json and the bytes of generated
files there. It imports no test or package. This file must parse on any Python, so that it can
report a version that is too old.
"""

import sys

if tuple(sys.version_info) < (3, 8):
    sys.exit("it is Python " + sys.version.split()[0] + ", and 3.8 or later is needed")

from kpack_survey.survey import main

main(sys.path.pop(0), sys.argv[1])
