import pytest

from reporter import InputError
from reporter._api.outputs import check_output_path


def test_a_notebook_may_not_overwrite_the_saved_result_that_it_is_made_from(tmp_path):
    check_output_path(str(tmp_path / "z.ipynb"), [str(tmp_path / "z.result")])
    with pytest.raises(InputError, match="would overwrite its input"):
        check_output_path(str(tmp_path / "z.ipynb"), [str(tmp_path / "z.notebook.result")])
