"""The packer runs this with the chosen interpreter, to learn what of it a bundle must hold.

It is given a folder with job.json, and leaves answer.json and the generated files' bytes there.
No test or package is imported. This file must parse on any Python, to say that it is too old.
"""

import sys

if tuple(sys.version_info) < (3, 8):
    sys.exit("it is Python " + sys.version.split()[0] + ", and 3.8 or later is needed")

from kpack_survey.survey import main

main(sys.path.pop(0), sys.argv[1])
