import numpy as np
import pytest

from decodebook.learn.checking import Wrong, call, close, show


def test_a_known_wrong_value_gets_its_own_cause():
    with pytest.raises(Wrong) as wrong:
        call(abs, -2).expect(4, "No idea.", known=[(3, "Not this."), (2, "Square it.")])
    assert str(wrong.value) == "Square it.\n\nCall:     abs(-2)\nExpected: 4\nGot:      2"


def test_each_part_of_a_tuple_has_its_shape_checked():
    with pytest.raises(Wrong, match=r"shape \(3,\)"):
        call(lambda: (1, np.zeros(3))).expect((1, np.zeros(2)), "No idea.")


def test_a_change_deep_in_an_input_is_seen_unless_it_is_allowed():
    with pytest.raises(Wrong, match="changed an input"):
        call(lambda rows: rows[0].pop(), rows=[[1, 2]])
    assert call(lambda rows: rows[0].pop(), [[1, 2]], may_mutate=True).value == 2


def test_close_allows_rounding_but_not_broadcasting_or_other_ids():
    assert close([np.array([0.1 + 0.2, -np.inf])], [np.array([0.3, -np.inf])])
    assert not close(np.ones(1), np.ones(3))
    assert not close(10_000_000, 10_000_001)


def test_values_are_shown_as_a_reader_would_type_them():
    assert show([np.int64(1), (np.float32(0.1),), "\n", np.array([0.5, 1])]) == (
        r"[1, (0.1,), '\n', [0.5, 1.0]]"
    )
