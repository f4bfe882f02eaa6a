"""The rollback of scripts/upgrade.sh, with an engine that drops an image with its last tag.

Docker's containerd image store does that. Podman, on which the stack is tested, does not.
"""

import os
import subprocess

import pytest

from tests import ROOT

# A tag is a file that holds its image. Every build gives an adapter that does not start.
ENGINE = """#!/bin/sh
case $* in
    *ps*--quiet*) echo container ;;
    inspect*project*) echo project ;;
    inspect*Config.Image*) echo adapter ;;
    inspect*) echo running ;;
    image\\ inspect*) cat adapter ;;
    tag*) [ "$3" != "$REFUSED_TAG" ] && cp "$2" "$3" ;;
    compose\\ build*) echo new > adapter ;;
    compose\\ run*) exit 1 ;;
esac
"""
KEPT = "project-docling-lightrag-adapter:before-upgrade"


@pytest.mark.parametrize(("refused", "left"), [("", "old"), ("adapter", "new"), (KEPT, "new")])
def test_a_failed_upgrade_restores_the_old_image_or_says_that_it_could_not(tmp_path, refused, left):
    engine = tmp_path / "engine"
    engine.write_text(ENGINE)
    engine.chmod(0o700)
    (tmp_path / "adapter").write_text("old\n")
    (tmp_path / KEPT).write_text("from an earlier upgrade\n")
    variables = {"PATH": os.environ["PATH"], "ENGINE": str(engine), "REFUSED_TAG": refused}
    result = subprocess.run(
        [ROOT / "scripts/upgrade.sh"], cwd=tmp_path, env=variables, capture_output=True, text=True
    )
    assert result.returncode == 1
    assert "the new adapter did not start" in result.stderr
    assert (tmp_path / "adapter").read_text() == f"{left}\n"
    assert ("the rollback failed" in result.stderr) == (left == "new")
