"""A question about a column that `read` was not told of names a remedy for that column alone."""

import pytest

import fourfold as ff


@pytest.mark.parametrize("country", ["NA", "NO"])
def test_keys_keep_a_column_as_it_is(country):
    rows = f"ill,country\nyes,{country}\nno,ZA\n".encode()
    with pytest.raises(ff.InputError, match='`keys="country"` keeps it'):
        ff.read(rows)
    assert ff.read(rows, keys="country").rows() == [("yes", country), ("no", "ZA")]


def test_the_other_columns_are_still_asked_about():
    rows = b"ill,country\nyes,NA\nNA,ZA\n"
    with pytest.raises(ff.InputError, match="Column 'ill' has 'NA'"):
        ff.read(rows, keys="country")
    assert ff.read(rows, keys="country", missing="NA").rows() == [("yes", "NA"), (None, "ZA")]


def test_a_column_of_labels_is_not_offered_as_a_key():
    with pytest.raises(ff.InputError, match=r'`missing=""`\.$'):
        ff.read(b"ill\nyes\nNA\n", "ill")
