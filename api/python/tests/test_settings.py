import re
from pathlib import Path

import pytest

from skelwatch.capture.settings import parse_arguments
from skelwatch.capture.sources import redact

ROOT = Path(__file__).parents[3]


def parse_file(tmp_path, text, *flags):
    path = tmp_path / "cameras.yaml"
    path.write_bytes(text.encode())
    return parse_arguments(["--config", str(path), *flags])


def test_a_camera_goes_before_the_flags_and_the_flags_before_the_file(tmp_path, monkeypatch):
    monkeypatch.setenv("PASSWORD", "pa$$")
    text = """\ufeffServer: file:1
Max_FPS: 10
rotate: 180
tls: Yes

cameras:
  01: rtsp://admin:${PASSWORD}@127.0.0.1/a
  no:
    source: RTSP://127.0.0.1/b
    max-fps: 5
    tls: false
"""
    a, b = parse_file(tmp_path, text.replace("\n", "\r\n"), "--max-fps=8")
    assert (a.name, a.source, a.max_fps, a.server.tls) == ("01", "rtsp://admin:pa$$@127.0.0.1/a", 8, True)
    assert (b.name, b.source, b.max_fps, b.server.tls) == ("no", "rtsp://127.0.0.1/b", 5, False)
    assert (b.rotate, b.server.address) == (180, "file:1")


@pytest.mark.parametrize(
    ("text", "want"),
    [
        ("", "lists no cameras"),
        ("cameras:\n  - rtsp://u:secret@h/a", ":2: want a line NAME: SOURCE"),
        ("cameras:\n  a: 0\n  a: 1", ":3: a is there twice"),
        ("cameras:\n  a:\n    rotate: 90", ":3: the camera a has no source"),
        ("cameras:\n  a:", ":2: source wants one value"),
        ("fps: 5\ncameras:\n  a: 0", ":1: fps is no setting"),
        ("cameras:\n  a: 0\nmax-fps: 7,5", ":3: argument --max-fps: want a number"),
        ("cameras:\n  a: rtsp://u:${NOT_SET_ANYWHERE}@h", ":2: the environment has no NOT_SET_ANYWHERE"),
        ("cameras:\n  a: rtsp://u:secret#1@h/a", ":2: the URL has an @"),
        ("cameras:\n  a: rtsp://u:secret #1@h/a", ":2: the URL should look like"),
        ("cameras:\n  a: u:secret@h/a", ":2: there is no file h/a"),
        ("cameras:\n  a:rtsp://u:secret@h/a", ":2: want a line"),
        ("rtsp://u:secret@h/a: x\ncameras:\n  a: 0", "no setting"),
        ("cameras:\n\ta: rtsp://u:secret@h/a", "line 2"),
        ("[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_are_named_without_the_password(tmp_path, capsys, text, want):
    with pytest.raises(SystemExit, match="2"):
        parse_file(tmp_path, text)
    message = capsys.readouterr().err
    assert want in message and "secret" not in message and "cameras.yaml" in message


@pytest.mark.parametrize(
    "arguments", [[], ["0", "rtsp://u:secret@h/a"], ["0", "--server=http://h:7421"], [__file__, "--out", __file__]]
)
def test_bad_command_lines(capsys, arguments):
    with pytest.raises(SystemExit, match="2"):
        parse_arguments(arguments)
    assert "secret" not in capsys.readouterr().err


def test_default_names():
    def name(source):
        return parse_arguments([source])[0].name

    assert (name("0"), name(__file__)) == ("webcam-0", "test_settings")
    assert re.fullmatch(r"nvr-[0-9a-f]{4}", name("rtsp://u:secret@nvr:554/1"))
    assert name("rtsp://u:old@nvr/1") == name("rtsp://u:new@nvr/1") != name("rtsp://u:new@nvr/2")


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://admin:secret@h:554/live",
        "rtsp://admin:se@c/r#et@h:554/live",
        "rtsp://h:554/user=admin&password=secret&channel=1",
        "rtsp://h:554?password=secret",
    ],
)
def test_only_the_origin_is_shown(url):
    assert redact(f"cannot open {url} now") == "cannot open rtsp://h:554 now"


def test_the_examples_are_valid(tmp_path, monkeypatch):
    monkeypatch.setenv("HALL_PASSWORD", "x")
    documented = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/connecting.md").read_text(), re.DOTALL)[1]
    for text in (documented, (ROOT / "deploy/camera/cameras.yaml").read_text()):
        assert len(parse_file(tmp_path, text)) == 2
