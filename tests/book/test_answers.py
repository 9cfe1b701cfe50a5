"""Your answers, from work/answers/. An exercise that you have not started is skipped."""

from decodebook.learn.pytest_plugin import answers_test
from decodebook.learn.workspace.folder import Work

test_answer = answers_test(Work.find().folder)
