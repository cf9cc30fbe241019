"""Checks for the code exercises of chapter 4. The expected values are worked by hand."""

from rlbook.course.exercise import Exercise, call

EXERCISES = [
    Exercise(
        "4.6",
        call([40, 50, 30], pushed=5).gives(
            [30, 40, 50],
            {
                "Once the ring has wrapped, slot 0 is not the oldest.": [40, 50, 30],
                "That is newest first.": [50, 40, 30],
                "The oldest is in the slot that will be written next.": [50, 30, 40],
            },
        ),
        call([7, 5, 0, 0], pushed=2).gives(
            [7, 5], {"Slots that were never written hold no item.": [0, 0, 7, 5]}
        ),
        call([9, 2, 4], pushed=6).gives([9, 2, 4]),
        call([6, 1, 8, 3], pushed=9).gives([1, 8, 3, 6]),
        call([3, 0, 5, 0], pushed=3).gives(
            [3, 0, 5], {"An item may be 0. Only `pushed` says which slots were written.": [3, 5]}
        ),
        call([0, 0], pushed=0).gives([]),
        hint="Item n is in slot n % len(slots). Which values of n are still there?",
    ),
    Exercise(
        "4.7",
        call(2, [0.5]).gives(
            4 / 3,
            {
                "That is the bracket: divide B by it.": 1.5,
                "Each pair counts twice, as (i, j) and as (j, i).": 1.6,
                "κ₁ has the weight 1 − 1/B, and it is kappa[0].": 1.0,
            },
        ),
        call(3, [0.9, 0.8]).gives(45 / 41),
        call(4, [1.0] * 6).gives(
            1.0, {"No two members of a batch are more than B − 1 apart.": 1.6}
        ),
        call(64, []).gives(64.0),
        call(4, [-0.5]).gives(16.0),
        hint="Divide B by 1 + 2 Σ (1 − k/B) κₖ, with k from 1 to B − 1.",
    ),
]
