"""Installs and runs the peers of the similarity benchmark. Each prints a JSON list of `[path, path, *scores]`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.requirements import ROOT

_COPYDETECT_SCRIPT = """
import itertools, json, sys
from copydetect import CopyDetector
kit_path, *paths = sys.argv[1:]
detector = CopyDetector(silent=True, autoopen=False)
detector.add_file(kit_path, "boilerplate")
for path in paths:
    detector.add_file(path)
detector.run()
pairs = [(paths[a], paths[b], detector.similarity_matrix[a, b].tolist())
         for a, b in itertools.combinations(range(len(paths)), 2)]
print(json.dumps([[a, b, max(scores), min(scores), sum(scores)] for a, b, scores in pairs]))
"""
_DOLOS_SCRIPT = """
import { Dolos } from "@dodona/dolos-lib";
const [options, kitPath, ...paths] = process.argv.slice(2);
const report = await new Dolos({ language: "python", ...JSON.parse(options) }).analyzePaths(paths, kitPath);
const pairs = report.allPairs().map((p) => [p.leftFile.path, p.rightFile.path, p.similarity, p.overlap, p.longest]);
console.log(JSON.stringify(pairs));
"""


def install_copydetect(directory: Path) -> dict[str, list[str]]:
    """Return the command by name. Its arguments are the kit, then the submissions."""
    environment_path = directory / "venv"
    if not environment_path.exists():
        uv = shutil.which("uv", path=f"{os.environ['PATH']}:{ROOT}/.tools/bin") or "uv"
        subprocess.run([uv, "--quiet", "venv", "--python", sys.executable, environment_path], check=True)
        subprocess.run([uv, "--quiet", "pip", "install", "--python", environment_path, "copydetect"], check=True)
    return {"copydetect": [f"{environment_path}/bin/python", "-c", _COPYDETECT_SCRIPT]}


def install_dolos(directory: Path) -> dict[str, list[str]]:
    """Like `install_copydetect`. Dolos 3.5.1 does not compile for Node.js 26, so it uses Debian's `nodejs` package."""
    if not (directory / "node_modules/@dodona/dolos-lib").exists():
        variables = {"PATH": f"/usr/bin:{os.environ['PATH']}", "npm_config_nodedir": "/usr"}
        install_command = ["npm", "install", "--loglevel=error", "--prefix", directory, "@dodona/dolos-lib"]
        subprocess.run(install_command, env=os.environ | variables, check=True)
    (directory / "dolos.mjs").write_text(_DOLOS_SCRIPT)
    command = ["/usr/bin/node", f"{directory}/dolos.mjs"]
    return {
        "Dolos": [*command, "{}"],
        "Dolos, k=12 w=4 limit=30": [*command, '{"kgramLength": 12, "kgramsInWindow": 4, "maxFingerprintCount": 30}'],
    }
