from xml.sax.saxutils import escape

from skda.io import read_parallel

PARALLEL = "data/parallel.en", "data/parallel.es"
PAIRS = list(zip(*read_parallel(*PARALLEL), strict=True))


def memory(pairs):
    unit = '<tu>\n<tuv lang="es"><seg>{1}</seg></tuv><tuv lang="en"><seg>{0}</seg></tuv></tu>\n'
    units = "".join(unit.format(*map(escape, pair)) for pair in pairs)
    return f'<tmx><header srclang="es"/><body>\n{units}</body></tmx>'


def test_one_file_aligns_as_two_do(run):
    bars = "".join(f"{source} ||| {target}\n" for source, target in PAIRS)
    assert run("align", "-", input=bars).stdout == run("align", *PARALLEL).stdout


def test_a_memory_that_was_translated_into_english_needs_its_sides_named(run, tagger, file):
    path = file("memory.tmx", memory(PAIRS))
    model = path.with_name("model")
    assert "--sides" in run("project", tagger, path, "-o", model, status=2).stderr
    run("project", tagger, path, "--sides", "en", "es", "-o", model)
    assert "Brasil\tB-LOC" in run("predict", model, "-", input="Vive en Brasil .").stdout
