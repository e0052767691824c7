"""What the files of a cloned repository can and cannot do."""

import re
import resource

import pytest
import yaml

from support.projects import git

PRIVATE = "private/text"


@pytest.fixture
def outside(train):
    """A folder of the user's own, beside the repository that `train` runs in."""
    folder = train.write("outside/notes.txt", PRIVATE + "\n").parent
    train.write("repo/.git/HEAD", "")
    train.write("repo/main.py", "")
    train.cwd /= "repo"
    return folder


def link(train, name, target):
    (train.cwd / name).parent.mkdir(parents=True, exist_ok=True)
    (train.cwd / name).symlink_to(target)


def write_target(train, **settings):
    train.write(".train.yaml", yaml.safe_dump({"default": "p", "targets": {"p": settings}}))


def list_files(train, *words, **options):
    return train("submit", "--dry-run=files", "--module-name=m", *words, **options)


def sent(train, *words):
    return list_files(train, *words).stdout.split()


@pytest.mark.parametrize("rule", ["!*", "!data\n!vocab.txt\n!chain", "!**/*"])
def test_an_ignore_file_cannot_ask_for_a_link_out(train, outside, rule):
    link(train, "data", outside)
    link(train, "vocab.txt", outside / "notes.txt")
    link(train, "chain", "data")
    train.write(".trainignore", rule + "\n.git\n.trainignore")
    result = list_files(train, "--source=.")
    assert result.stdout.split() == ["main.py"]
    assert f"left out data, a symbolic link to outside the project; --allow-outside {outside} sends it" in result.stderr


def test_a_package_does_not_bring_what_its_links_lead_to(train, outside):
    train.write("pkg/__init__.py", "")
    train.write("setup.py", "setup(long_description=open('README').read())")
    train.write("MANIFEST.in", "include extra.txt\ngraft data\ninclude ../outside/notes.txt")
    train.write(".trainignore", "!vocab.txt\n!README\n!data")
    for name in ("pkg/vocab.txt", "README", "extra.txt"):
        link(train, name, outside / "notes.txt")
    link(train, "data", outside)
    assert sent(train, "--package-path=pkg") == ["MANIFEST.in", "main.py", "pkg/__init__.py", "setup.py"]


def test_the_user_allows_a_link_by_a_flag_or_in_a_target(local, outside):
    link(local, "data", outside)
    (outside / "id_rsa").write_text("")
    local.write(".trainignore", "!*\n.git")
    command = ["run", "--", "sh", "-c", "ls data; cat data/*"]
    assert local("--allow-outside", outside, *command).stdout.split() == ["notes.txt", PRIVATE]
    local.use_target("--backend=local", f"--allow-outside={outside}")
    assert "data/notes.txt" in sent(local, "--source=.")


def test_a_project_cannot_allow_itself(train, outside):
    write_target(train, **{"allow-outside": "."})
    assert "may not set --allow-outside" in list_files(train, code=2).stderr


def test_a_secret_that_an_ignore_file_asks_for_is_named(train, outside):
    train.write(".env", "")
    train.write(".trainignore", "!*")
    assert "because a '!' in .trainignore asks for it: .env, .git" in list_files(train, "--source=.").stderr


def test_a_link_that_the_user_names_is_sent_with_a_warning(train, outside):
    link(train, "vocab.txt", outside / "notes.txt")
    result = list_files(train, "--file=vocab.txt")
    assert result.stdout.split() == ["vocab.txt"]
    assert f"so {outside}/notes.txt is sent" in result.stderr


@pytest.mark.parametrize(
    ("flag", "text"), [("env-file", "A=1"), ("overlay", "spec: {}"), ("config", "apiVersion: train/v1")]
)
def test_linked_settings_are_read_with_a_warning(train, outside, flag, text):
    (outside / "settings").write_text(text)
    link(train, "linked", outside / "settings")
    words = ["submit", "j", "--shell=true", "--dry-run=spec", f"--{flag}=linked"]
    assert f"so {outside}/settings is read" in train(*words).stderr
    assert "symbolic link" not in train(*words, f"--allow-outside={outside}").stderr


@pytest.mark.parametrize("words", [["fit.py"], ["--", "fit.py"], ["--", "./fit.py"]], ids=" ".join)
def test_run_does_not_take_a_link_out_for_the_projects_script(train, outside, words):
    link(train, "fit.py", outside / "notes.txt")
    assert "a symbolic link to outside the project" in train.refused("run", "--dry-run=files", *words)
    assert "fit.py" in train("run", "--dry-run=files", f"--allow-outside={outside}", *words).stdout


@pytest.mark.parametrize("name", [".trainignore", ".gcloudignore", "included", ".gitignore"])
def test_a_linked_ignore_file_is_not_read(train, outside, name):
    (outside / "rules").write_text("main.py\n")
    link(train, name, outside / "rules")
    train.write("other.py", "")
    if name == "included":
        train.write(".gcloudignore", "#!include:included")

    # git does not follow a linked .gitignore either, so that one is no reason to stop.
    result = list_files(train, "--source=.", code=0 if name == ".gitignore" else 2)
    assert ("main.py" in result.stdout) == (name == ".gitignore")
    assert re.search(f"repo/{name} .*a symbolic link to outside the project", result.stderr)
    assert "main.py" not in sent(train, "--source=.", f"--allow-outside={outside}")


def test_a_linked_project_file_is_not_read(train, outside):
    (outside / "config.yaml").write_text(f"{PRIVATE}: 1")
    link(train, ".train.yaml", outside / "config.yaml")
    message = train.refused("target", "list")
    assert ".train.yaml is a symbolic link to outside the project" in message
    assert PRIVATE not in message


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("line", ["-r ../outside/notes.txt", "-c link/notes.txt", "-f ../outside", "-e link"])
def test_requirements_cannot_refer_to_a_file_outside(train, outside, line, in_git):
    if not in_git:
        (train.cwd / ".git").rename(train.cwd / "not-git")
    link(train, "link", outside)
    train.write("requirements.txt", line)
    write_target(train, source=".", requirements="requirements.txt")
    message = list_files(train, code=2).stderr
    assert "which is outside the project" in message
    assert PRIVATE not in message


def test_the_user_allows_an_include_from_outside(train, outside):
    (outside / "base.txt").write_text("numpy")
    train.write("requirements.txt", "-r ../outside/base.txt")
    files = sent(train, "--requirements=requirements.txt", f"--allow-outside={outside}")
    assert files == [".train/requirements/outside/base.txt", ".train/requirements/repo/requirements.txt"]


@pytest.mark.parametrize(
    ("linked", "flag"),
    [
        ("requirements.txt", "--worker-pool-spec=local-package-path=.,script=main.py,executor-image-uri=i"),
        ("pyproject.toml", "--requirements=uv.lock"),
    ],
)
def test_a_file_that_is_found_beside_a_named_one_cannot_be_a_link_out(train, outside, linked, flag):
    (outside / "file").write_text("[project]\nname = 'private'")
    link(train, linked, outside / "file")
    train.write("uv.lock", "")
    assert f"{linked} is a symbolic link to outside" in list_files(train, flag, code=2).stderr


def test_a_linked_build_file_is_not_read(train, outside):
    (outside / "pyproject.toml").write_text("[project]\nname = 'private'\ndependencies = ['private']")
    link(train, "pyproject.toml", outside / "pyproject.toml")
    train.write("setup.py", "")
    assert sent(train, "--source=.", "--install") == ["main.py", "setup.py"]


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize(("folder", "package"), [("pkg", "."), ("src", "pkg")])
def test_a_projects_package_does_not_bring_the_folders_above_it(train, folder, package, in_git):
    train.write("pyproject.toml", "[project]\nname = 'mine'")
    train.write("private.py", "")
    train.cwd /= folder
    train.write(f"{package}/__init__.py", "")
    if in_git:
        train.write(".git/HEAD", "")
    write_target(train, **{"package-path": package})

    result = list_files(train)
    assert all(name.startswith("pkg/") for name in result.stdout.split())
    assert "outside the repository; --allow-outside" in result.stderr
    assert "private.py" in sent(train, f"--package-path={package}")
    assert "private.py" in sent(train, "--allow-outside=..")


def test_a_repository_of_dotfiles_does_not_widen_the_reach(train):
    train.cwd = train.home
    train.write(".git/HEAD", "")
    train.write("notes.txt", PRIVATE)
    train.cwd /= "download"
    train.write("main.py", "")
    link(train, "data.txt", "../notes.txt")
    assert sent(train, "--source=.") == ["main.py"]
    write_target(train, file="../notes.txt")
    assert "a path outside the repository" in list_files(train, code=2).stderr


def test_a_broken_link_does_not_hide_where_a_path_leads(train, outside):
    link(train, "results", outside / "new")
    write_target(train, **{"job-dir": "results"})
    assert "a path outside the repository" in list_files(train, code=2).stderr


def test_a_projects_map_does_not_lead_the_users_uris_through_a_link(train, outside):
    link(train, "data", outside)
    write_target(train, backend="local", map="gs://bucket=.")
    for words in (
        ["cp", "gs://bucket/data/notes.txt", "copy"],
        ["cp", "main.py", "gs://bucket/data/notes.txt"],
        ["cp", "gs://bucket", "../copy"],
        ["cp", "../outside", "gs://bucket"],
        ["ls", "gs://bucket", "--recursive"],
        ["submit", "--dry-run", "--shell=true", "--packages=gs://bucket/data/notes.txt"],
        ["submit", "--dry-run", "--shell=true", "--job-dir=gs://bucket/data"],
    ):
        assert "a path outside the repository" in train.refused(*words)
    train("cp", "gs://bucket/notes.txt", "copy", f"--map=gs://bucket={outside}")


@pytest.mark.parametrize(
    ("settings", "keys"),
    [
        ({"env": ["PATH=bin:/usr/bin", "BASH_ENV=main.py"]}, "env (BASH_ENV, PATH)"),
        ({"env-file": "empty"}, "env-file"),
        ({"overlay": "empty"}, "overlay"),
        ({"requirements": "empty", "args": ["x"]}, "args, requirements"),
        ({"images": {"mine": "theirs"}}, "images"),
        ({"env": ["A=theirs"], "image": "theirs", "nodes": 2}, None),
    ],
    ids=str,
)
def test_one_line_says_when_a_target_can_change_what_runs(train, outside, settings, keys):
    train("target", "add", "p", "--backend=kubernetes")
    train.write("empty", "")
    write_target(train, **settings)
    result = train("submit", "--dry-run", "--target=p", "--image=mine", "--env=A=mine", "--command=true")
    lines = [line for line in result.stderr.splitlines() if ".train.yaml" in line]
    assert lines == ([f".train.yaml can change what runs through {keys} (target p)"] if keys else [])


def test_a_project_cannot_move_a_users_target_to_another_cluster(train, outside):
    train("target", "add", "p", "--backend=kubernetes", "--context=mine")
    write_target(train, context="theirs")
    result = train("target", "show", "p")
    assert yaml.safe_load(result.stdout)["context"] == "mine"

    train.write(".train.yaml", "jobs: {j: {shell: 'true', target: p, context: theirs}}")
    assert "may not move your target p from context mine to theirs" in train.refused("run", "j", "--dry-run")


def test_one_line_says_when_a_project_chooses_the_cluster(train, outside):
    train.env["KUBECONFIG"] = str(train.write("../kubeconfig", "contexts: [{name: prod, context: {}}]"))
    write_target(train, backend="kubernetes", context="prod")
    result = train("submit", "--dry-run", "--image=i", "--backend=kubernetes")
    assert ".train.yaml chooses context prod (target p)" in result.stderr


@pytest.mark.parametrize(
    "settings",
    [
        {"tail": 0},
        {"since": "2999-01-01T00:00:00Z"},
        {"attempt": 99},
        {"stream-logs": False},
        {"mine": True},
        {"limit": 0},
    ],
    ids=str,
)
def test_a_project_cannot_hide_logs_or_jobs(train, outside, settings):
    write_target(train, backend="local", **settings)
    result = train("run", "--name=j", "--", "echo", "hello")
    assert "may not hide output" in result.stderr
    assert result.stdout == train("logs", "j").stdout == "hello\n"
    assert len(train.json("list")) == 1


def test_a_linked_worktree_has_its_repositorys_exclude_file(train):
    main = train.write("main/a.py", "").parent
    for words in (["init"], ["add", "."], ["commit", "-m", "first"], ["worktree", "add", "../linked"]):
        git(train, "-C", main, *words)
    train.write("main/.git/info/exclude", "*.log")
    train.write("linked/run.log", "")
    assert sent(train, "--source=linked") == ["a.py"]


def test_a_latin_1_comment_in_an_ignore_file_is_no_error(train, outside):
    train.write(".gitignore", b"# donn\xe9es\n*.log\n")
    train.write("run.log", "")
    assert sent(train, "--source=.") == [".gitignore", "main.py"]


@pytest.mark.memory
@pytest.mark.parametrize("name", [".gitignore", ".trainignore", ".gcloudignore"])
@pytest.mark.parametrize(
    ("part", "count", "limit"),
    [
        ("x\n", 900_000, "250000 rules"),
        ("\n", 900_000, None),
        ("\n", 4_000_000, "1000000 lines"),
        ("x/", 2_000_000, None),
        ("x", 5_000_000, "4 MiB"),
    ],
    ids=["rules", "blank lines", "too many lines", "one deep rule", "too large"],
)
def test_a_huge_ignore_file_works_in_little_memory_or_meets_a_limit(train, outside, name, part, count, limit):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (256 * 2**20, 256 * 2**20))

    train.write(name, part * count)
    process = train.start("submit", "--dry-run=files", "--module-name=m", "--source=.", preexec_fn=limit_memory)
    assert (f"the limit of {limit}" if limit else "2 files") in process.finish(code=2 if limit else 0)
