"""The manual says what the binary does."""

import re
import shutil
import subprocess

import pytest
import yaml

from support.cli import BINARY, ROOT, assert_learned

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EACH_PAGE = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(f"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def test_the_readmes_first_example_is_the_quickstart_and_trains(train):
    command = blocks(ROOT / "README.md", "console")[0].splitlines()[0].removeprefix("$ ")
    assert command.startswith("build/train run ")
    assert command in (ROOT / "examples/quickstart").read_text()
    assert_learned(train(*command.split()[1:], cwd=ROOT).stdout, 3)


def test_the_readmes_dry_run_can_be_read(train):
    train.write("train.py", "print(1)")
    words = ["--backend=kubernetes", "--image=python:3.12", "--nodes=3", "--", "python", "train.py"]
    manifest = train("run", "--dry-run", *words).stdout
    # Two thirds are the launcher, and half of that passes on progress bars and signals.
    assert len(manifest.splitlines()) < 440
    assert "tar -xzof" in manifest
    assert [
        unused
        for unused in ("pip", "venv", "awk", "urlopen", "JAX_", "PET_")
        if unused in re.sub(r"code\.0: .*|pipe", "", manifest)
    ] == []


def test_the_reference_is_what_the_code_declares(train):
    assert (ROOT / "docs/reference.md").read_text() == train("help", "--format=markdown").stdout, (
        "run: train help --format markdown >docs/reference.md"
    )


@pytest.mark.parametrize(
    "command",
    [block for page in PAGES for block in blocks(page, "sh") if block.startswith("train ")],
    ids=lambda block: block[:30],
)
def test_the_commands_run(train, command):
    shutil.copytree(ROOT / "examples", train.cwd / "examples")
    env = {**train.env, "PATH": f"{BINARY.parent}:{train.env['PATH']}"}
    # An example that would reach a cloud fails here instead.
    env["https_proxy"] = env["HTTPS_PROXY"] = "http://127.0.0.1:1"
    result = subprocess.run(
        ["bash", "-ec", command.replace("/tmp/", f"{train.home}/")],
        cwd=train.cwd,
        env=env,
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "text",
    [block for page in PAGES for block in blocks(page, "yaml") if block.startswith("apiVersion: train/")],
    ids=lambda block: block[21:50],
)
def test_the_targets_and_job_files_render(train, text):
    if "jobs:" in text:
        train.write(".train.yaml", text)
        train.write("train.py", "")
        for job in yaml.safe_load(text)["jobs"]:
            assert train("run", job, "--dry-run", env={"TRAIN_BACKEND": "local"}).stdout
        return

    train.write("../home/.config/train/config.yaml" if "targets:" in text else "job.yaml", text)
    train.write("dist/od-0.1.tar.gz", "")
    for flags in [["--target", name, "--image=i", "--shell=x"] for name in yaml.safe_load(text).get("targets", [])] or [
        ["--config=job.yaml", "--backend=kubeflow"]
    ]:
        assert train("submit", "--dry-run", *flags).stdout


@EACH_PAGE
def test_links_lead_somewhere_and_flags_exist(train, page):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in [
            re.sub(r"[^-\w ]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
        ], anchor
    reference = train("help", "--format=markdown").stdout
    # The first column of these tables has the options of other tools.
    if page.name == "moving.md":
        text = re.sub(r"^\|[^|]*", "", text, flags=re.MULTILINE)
    for flag in set(re.findall(r"`--(?:no-)?([a-z][-a-z0-9]+)[` ]", text)):
        assert f"--{flag}" in reference
