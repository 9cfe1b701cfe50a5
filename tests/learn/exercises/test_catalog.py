from decodebook.learn.exercises.catalog import Exercise, find

CLASS_EXERCISE = '''\
from dataclasses import dataclass

import numpy as np

from decodebook.learn.checking import call, mistake

STEP = 2


def given():
    return STEP


GIVEN = [given]


class Stub:
    """A Stub."""


@dataclass
class Solution:
    def twin(self, call):
        return Solution(), np.pi, call


@mistake("no twin")
class Lonely(Solution):
    twin = None
'''


def test_a_class_is_cut_out_with_just_what_it_needs(tmp_path):
    (path := tmp_path / "10_Twin.py").write_text(CLASS_EXERCISE)
    exercise = Exercise(path)
    imports = "from dataclasses import dataclass\n\nimport numpy as np\n\n\n"
    solution = (
        "@dataclass\nclass Twin:\n    def twin(self, call):\n        return Twin(), np.pi, call\n"
    )
    assert exercise.solution == imports + solution
    assert exercise.stub == (
        imports
        + 'STEP = 2\n\n\ndef given():\n    return STEP\n\n\nclass Twin:\n    """A Stub."""\n'
    )
    mistake = solution.replace("Twin", "Solution") + "\n\nclass Twin(Solution):\n    twin = None\n"
    assert exercise.mistakes == [(imports + mistake, "no twin")]


def test_a_stub_stays_untouched_until_it_has_code():
    exercise = find("top_p")
    assert exercise.is_untouched(exercise.stub.replace("\n", "  \r\n") + "\n")
    assert exercise.is_untouched(exercise.stub.replace("likeliest", "best"))
    assert not exercise.is_untouched(exercise.stub.replace("raise", "x = 1\n    raise"))
    assert not exercise.is_untouched(exercise.stub.replace("top_p", "topp"))
