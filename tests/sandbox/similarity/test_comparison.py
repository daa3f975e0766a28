import itertools
import json
import pickle

import pytest

from maklum_platform.starter_kits import read_kit
from maklum_sandbox.languages import LANGUAGES
from maklum_sandbox.similarity import Code, compare_submissions, compute_fingerprints, find_regions, read_code
from maklum_sandbox.similarity.comparison import MAX_PAIRS_PER_SUBMISSION
from maklum_sandbox.similarity.starter_code import KIT_ARCHIVE_PATH
from tests.sandbox.similarity.solutions import compute_scores, disguise_solution, generate_code, get_solutions

DISGUISES = "rename", "reformat", "reorder", "dead_code"
KIT_ARCHIVE = json.loads(KIT_ARCHIVE_PATH.read_bytes())


def read_kit_text(language):
    return "\n".join(read_code(read_kit(language)).files.values())


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("disguises", [*itertools.combinations(DISGUISES, 1), DISGUISES], ids="+".join)
def test_disguised_copy_ranks_above_independent_solution(language, disguises):
    original, independent = get_solutions(language)
    texts = independent, disguise_solution(original, language, ()), disguise_solution(original, language, disguises)

    scores = compute_scores([read_kit_text(language) + text for text in texts], language)

    assert scores.pop((1, 2)) > 0.4
    assert max(scores.values(), default=0) < 0.25


@pytest.mark.parametrize("language", LANGUAGES)
def test_current_kit_is_archived(language):
    missing_paths = [
        path for path, text in read_code(read_kit(language)).files.items() if text not in KIT_ARCHIVE[language]
    ]
    assert not missing_paths, "Run `python -m scripts.archive_kits`."


@pytest.mark.parametrize("language", LANGUAGES)
def test_unchanged_kits_of_every_release_have_no_compared_fingerprints(language):
    assert len(KIT_ARCHIVE[language]) >= len(read_code(read_kit(language)).files)
    submission = compute_fingerprints(Code(language, {str(i): text for i, text in enumerate(KIT_ARCHIVE[language])}))

    comparison = compare_submissions([submission, submission])

    assert len(submission.hashes) > 100
    assert comparison.pairs == []
    assert not any(map(len, comparison.compared_hashes))


def test_kit_with_the_same_few_lines_scores_low():
    text = read_kit_text("python") + generate_code(0, line_count=4)
    assert 0 < compute_scores([text, text])[0, 1] < 0.3


def test_starter_code_is_excluded_from_matches_and_divisor():
    starter = generate_code("starter", 200)
    texts = [starter + generate_code(seed) for seed in (0, 0, 1)]

    assert compute_scores(texts)[0, 2] > 0.7
    assert compute_scores(texts, starter_texts=[starter]) == {(0, 1): 1}


@pytest.mark.parametrize("own_line_count", [3, 10, 40])
def test_identical_work_scores_one_with_and_without_starter_code(own_line_count):
    starter = generate_code("starter", 60)
    texts = [starter + generate_code(0, own_line_count)] * 2

    assert compute_scores(texts) == compute_scores(texts, starter_texts=[starter]) == {(0, 1): 1}
    assert compute_scores([starter, starter], starter_texts=[starter]) == {}


def test_pairs_of_two_earlier_submissions_are_omitted():
    submissions = [compute_fingerprints(Code("python", {"bot.py": generate_code(seed)})) for seed in (0, 0, 0, 1, 1)]
    assert [pair.indexes for pair in compare_submissions(submissions, current_count=1).pairs] == [(0, 1), (0, 2)]


@pytest.mark.parametrize("class_size", [6, 40])
def test_common_code_is_excluded_from_matches_and_divisor(class_size):
    handout = generate_code("handout", 80)
    texts = [handout + generate_code(seed) for seed in (0, *range(class_size - 1))]
    assert compute_scores(texts) == {(0, 1): 1}


@pytest.mark.parametrize(("copy_count", "class_size"), [(2, 2), (3, 3), (5, 5), (4, 6), (15, 20), (20, 20), (40, 100)])
@pytest.mark.parametrize("handout_line_count", [0, 40])
def test_solution_copied_by_many_is_not_common_code(copy_count, class_size, handout_line_count):
    handout = generate_code("handout", handout_line_count)
    copies = [handout + generate_code("leaked") + generate_code(seed, 4) for seed in range(copy_count)]
    others = [handout + generate_code(seed) for seed in range(copy_count, class_size)]

    scores = compute_scores(others + copies)

    high_scoring_indexes = {index for pair, score in scores.items() if score > 0.8 for index in pair}
    assert high_scoring_indexes == set(range(len(others), class_size))
    assert len(scores) <= class_size * MAX_PAIRS_PER_SUBMISSION


def test_copies_of_a_part_of_a_large_submission_are_not_common_code():
    texts = [generate_code("leaked") + generate_code("large", 200), *[generate_code("leaked")] * 8]
    scores = compute_scores(texts + [generate_code(seed) for seed in range(10)])
    assert scores == dict.fromkeys(itertools.combinations(range(9), 2), 1)


def test_added_code_does_not_reduce_the_score():
    assert compute_scores([generate_code(0), generate_code(0) + generate_code(1, 400)]) == {(0, 1): 1}


def test_c_is_compared_with_cpp_only():
    text = get_solutions("c")[0]
    submissions = [compute_fingerprints(Code(language, {"bot": text})) for language in ("c", "java", "cpp")]
    assert [pair.indexes for pair in compare_submissions(submissions).pairs] == [(0, 2)]


def test_submissions_without_fingerprints_have_no_pairs():
    assert compute_scores([]) == compute_scores(["", "a = 1", "# comment"]) == {}


def test_regions_locate_moved_code_from_stored_fingerprints():
    first, second = generate_code(0, 30), generate_code(1, 20)
    codes = Code("python", {"a.py": first + second}), Code("python", {"b.py": "# ก\n" * 5 + second, "c.py": first})
    submissions = [pickle.loads(pickle.dumps(compute_fingerprints(code))) for code in codes]
    comparison = compare_submissions(submissions)

    regions = find_regions(*submissions, comparison.get_shared_hashes(0, 1))

    assert [[span[:3] for span in region.spans] for region in regions] == [
        [("a.py", 1, 30), ("c.py", 1, 30)],
        [("a.py", 31, 50), ("b.py", 6, 25)],
    ]
    for region in regions:
        left_text, right_text = (
            code.files[span.file_path][span.start_offset : span.end_offset]
            for code, span in zip(codes, region.spans, strict=True)
        )
        assert left_text == right_text
