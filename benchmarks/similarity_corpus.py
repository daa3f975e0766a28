"""Generates a class of Python submissions with known copies, for the similarity benchmark.

An independent submission is the starter kit, a search and an evaluation, and other functions up to LINE_COUNT lines.
The search and the evaluation are drawn from a few textbook variants, so unrelated submissions converge there, as they
do in a class. The other functions are human-written: they come from the standard library and the installed packages,
and each is used once. The files are for comparison only, and do not run.
"""

import ast
import builtins
import random
import sysconfig
import warnings
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from maklum_platform.starter_kits import KITS_DIRECTORY

LINE_COUNT = 300
KIT_PATH = KITS_DIRECTORY / "python/bot.py"
DISGUISES = {
    "renamed": {"rename": True},
    "reformatted": {"reformat": True},
    "reordered": {"reorder": True},
    "dead code": {"dead_code_rate": 0.25},
    "all": {"rename": True, "reformat": True, "reorder": True, "dead_code_rate": 0.25},
    "all, dense": {"rename": True, "reformat": True, "reorder": True, "dead_code_rate": 1},
    "all, partial": {"rename": True, "reformat": True, "reorder": True, "dead_code_rate": 0.25, "fraction": 1 / 3},
}
"""`dead_code_rate` is the probability of an insertion after each statement, and `fraction` the part that is copied."""

_DUPLICATE_DIRECTORIES = {"site-packages", "_vendor", "vendor", "vendored"}
_DEAD_STATEMENTS = (
    "{a} = {n}",
    "{a} = [{n}] * {n}",
    "{a} = len(str({n}))",
    "if {n} < 0:\n    print('{a}')",
    "for {a} in range(0):\n    {b} = {a} + {n}",
    "{a} = sum({b} for {b} in ())",
    "assert {n} >= 0, '{a}'",
    "while False:\n    {a} = {{}}",
)
# One alternative is drawn from each tuple. An empty string omits the step.
_SEARCH_STEPS = (
    ("def search(position, depth, alpha, beta, seat):", "def search(position, seat, depth, alpha=-999, beta=999):"),
    ("", " if time_left() < 0.01:\n  raise TimeoutError", " stats['nodes'] += 1"),
    ("", " key = (position, depth)\n if key in table:\n  return table[key]"),
    (
        " if depth == 0 or position.over:\n  return evaluate(position, seat)",
        " if position.over:\n  return 100 * position.lead(seat)\n if depth <= 0:\n  return evaluate(position, seat)",
        " if position.over or not depth:\n  return evaluate(position, seat)",
    ),
    (
        " pits = position.legal_pits()",
        " pits = list(reversed(position.legal_pits()))",
        " pits = sorted(position.legal_pits(), key=lambda pit: -position.play(pit).lead(position.seat))",
    ),
    (
        " if position.seat == seat:\n  best = -math.inf\n  for pit in pits:\n"
        "   best = max(best, search(position.play(pit), depth - 1, alpha, beta, seat))\n"
        "   alpha = max(alpha, best)\n   if alpha >= beta:\n    break\n else:\n  best = math.inf\n  for pit in pits:\n"
        "   best = min(best, search(position.play(pit), depth - 1, alpha, beta, seat))\n"
        "   beta = min(beta, best)\n   if alpha >= beta:\n    break\n return best",
        " for pit in pits:\n  child = position.play(pit)\n  if child.seat == seat:\n"
        "   value = search(child, depth, alpha, beta, seat)\n  else:\n"
        "   value = -search(child, depth - 1, -beta, -alpha, child.seat)\n"
        "  if value >= beta:\n   return beta\n  if value > alpha:\n   alpha = value\n return alpha",
        " maximizing = position.seat == seat\n for pit in pits:\n"
        "  score = search(position.play(pit), depth - 1, alpha, beta, seat)\n  if maximizing:\n"
        "   alpha = max(alpha, score)\n  else:\n   beta = min(beta, score)\n  if beta <= alpha:\n   break\n"
        " return alpha if maximizing else beta",
    ),
    ("def evaluate(position, seat):\n score = position.lead(seat)", "def evaluate(position, seat):\n score = 0"),
    ("", " score += 0.25 * sum(position.pits(seat))", " for seeds in position.pits(seat):\n  score += seeds / 4"),
    ("", " if position.seat == seat:\n  score += 3", " score += len(position.legal_pits()) * 0.5"),
    ("", " for index, seeds in enumerate(position.pits(seat)):\n  if seeds == 7 - index:\n   score += 2"),
    (" return score",),
)


def generate_corpus(directory: Path, submission_count: int, seed: int) -> dict[frozenset[str], str]:
    """Write the submissions, and return the disguise of each copied pair of file names. 14% of them are copies."""
    rng = random.Random(seed)
    pool = _FunctionPool(rng)
    disguise_names = [*DISGUISES] * (submission_count // 50)
    originals = [_create_solution(rng, pool) for _ in range(submission_count - len(disguise_names))]
    file_names = [f"{index:04}.py" for index in rng.sample(range(submission_count), submission_count)]
    texts = [_join_parts(parts) for parts in originals]
    copied_pairs = {}
    for index, name in enumerate(disguise_names):
        copied_pairs[frozenset((file_names[index], file_names[len(texts)]))] = name
        texts.append(_disguise_solution(originals[index], rng, pool, **DISGUISES[name]))
    for file_name, text in zip(file_names, texts, strict=True):
        (directory / file_name).write_text(text, encoding="utf-8")
    return copied_pairs


class _FunctionPool:
    """Functions of 6 to 60 lines without docstrings. No two have a syntax tree of the same shape."""

    def __init__(self, rng: random.Random) -> None:
        roots = {Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib")}
        self._paths = sorted(
            path
            for root in roots
            for path in root.rglob("*.py")
            if not _DUPLICATE_DIRECTORIES & set(path.relative_to(root).parts)
        )
        rng.shuffle(self._paths)
        self._shapes = set()
        self._opened_modules = deque()

    def iterate_functions(self) -> Iterator[str]:
        """For one submission. A module's functions resemble each other, so it is shared only when none is unread."""
        while self._paths:
            functions = iter(list(self._read_module(self._paths.pop())))
            self._opened_modules.append(functions)
            yield from functions
        while self._opened_modules:
            yield from self._opened_modules[0]
            self._opened_modules.popleft()

    def _read_module(self, path: Path) -> Iterator[str]:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(path.read_bytes())
        except SyntaxError, ValueError:
            return
        classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
        for node in (node for parent in (tree, *classes) for node in parent.body if isinstance(node, ast.FunctionDef)):
            if ast.get_docstring(node) and len(node.body) > 1:
                del node.body[0]
            node.decorator_list = []
            if 6 <= node.end_lineno - node.body[0].lineno + 2 <= 60:
                shape = hash(tuple(type(child) for child in ast.walk(node)))
                if shape not in self._shapes:
                    self._shapes.add(shape)
                    yield ast.unparse(node)


def _create_solution(rng: random.Random, pool: _FunctionPool) -> list[str]:
    search_tree = ast.parse("\n".join(map(rng.choice, _SEARCH_STEPS)))
    return _fill_solution([KIT_PATH.read_text(), *map(ast.unparse, search_tree.body)], pool)


def _fill_solution(parts: list[str], pool: _FunctionPool) -> list[str]:
    functions = pool.iterate_functions()
    while _join_parts(parts).count("\n") < LINE_COUNT - 8:
        parts.append(next(functions))
    return parts


def _join_parts(parts: list[str]) -> str:
    return "\n\n".join(parts) + "\n"


def _disguise_solution(
    parts, rng, pool, rename=False, reformat=False, reorder=False, dead_code_rate=0.0, fraction=1.0
) -> str:
    kit_text, *own_parts = parts
    own_parts = own_parts[len(own_parts) - round(fraction * len(own_parts)) :]
    if reorder:
        rng.shuffle(own_parts)
    tree = ast.parse(_join_parts(own_parts))
    for node in list(ast.walk(tree)):
        if rename:
            _rename_node(node)
        for field in ("body", "orelse"):
            if isinstance(statements := getattr(node, field, None), list):
                if reorder:
                    _swap_assignments(statements, rng)
                setattr(node, field, list(_insert_dead_code(statements, rng, dead_code_rate)))
    text = _reformat_code(ast.unparse(tree), rng) if reformat else ast.unparse(tree)
    if fraction < 1:
        return _join_parts(_fill_solution([*_create_solution(rng, pool)[:3], text], pool))
    return _join_parts([kit_text, text])


def _rename_node(node: ast.AST) -> None:
    for field in ("id", "arg", "attr", "name"):
        if isinstance(name := getattr(node, field, None), str) and not hasattr(builtins, name) and name != "*":
            setattr(node, field, f"v{name[::-1]}")
    if isinstance(node, ast.Constant) and type(node.value) is int:
        node.value += 1


def _swap_assignments(statements: list[ast.stmt], rng: random.Random) -> None:
    """Swap half of the adjacent assignments in which neither uses a name that the other assigns."""

    def collect_names(*nodes):
        return {child.id for node in nodes for child in ast.walk(node) if isinstance(child, ast.Name)}

    for index in range(len(statements) - 1):
        first, second = statements[index : index + 2]
        if isinstance(first, ast.Assign) and isinstance(second, ast.Assign) and rng.random() < 0.5:
            has_dependency = collect_names(*first.targets) & collect_names(second)
            if not (has_dependency or collect_names(*second.targets) & collect_names(first)):
                statements[index : index + 2] = second, first


def _insert_dead_code(statements: list[ast.stmt], rng: random.Random, rate: float) -> Iterator[ast.stmt]:
    for statement in statements:
        yield statement
        if rng.random() < rate:
            values = {"a": f"tmp{rng.randrange(99)}", "b": f"aux{rng.randrange(99)}", "n": rng.randrange(99)}
            yield from ast.parse(rng.choice(_DEAD_STATEMENTS).format(**values)).body


def _reformat_code(text: str, rng: random.Random) -> str:
    """Change the indentation, add comments and blank lines, and wrap the last argument list with a trailing comma."""
    lines = []
    for line in text.split("\n"):
        code = line.lstrip(" ")
        indent = "\t" * ((len(line) - len(code)) // 4)
        if code.endswith(")") and ", " in code and not {"'", '"'} & set(code) and " for " not in code:
            code = f"{code[:-1]},\n{indent})" if code[-2] not in "(," else code
        lines.append(rng.choice(["", "", "\n", f"{indent}# Step {len(lines)}\n"]) + indent + code)
    return "\n".join(lines)
