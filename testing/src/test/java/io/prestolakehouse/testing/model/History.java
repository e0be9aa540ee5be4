package io.prestolakehouse.testing.model;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A table's definition and the steps that it goes through, both made from the seed. */
record History(long seed, List<Step> steps) {
    /** With between half as many steps as {@code mostSteps} and as many. */
    static History random(long seed, int mostSteps) {
        Dice dice = new Dice(seed).named("steps");
        Format format = formatOf(seed);
        int count = dice.between(mostSteps / 2, mostSteps);
        List<Action> actions = new ArrayList<>(List.of(dice.percent(65) ? Action.INSERT : Action.LIBRARY_UPSERT));
        if (format == Format.HUDI && dice.percent(30)) {
            actions.add(Action.CREATE_INDEX);
        }
        while (actions.size() < count) {
            actions.add(Action.random(format, dice));
        }
        return of(seed, actions);
    }

    static History of(long seed, List<Action> actions) {
        return new History(
                seed,
                IntStream.range(0, actions.size())
                        .mapToObj(number -> new Step(number, actions.get(number), seed))
                        .toList());
    }

    Format format() {
        return formatOf(seed);
    }

    History keeping(Predicate<Step> test) {
        return new History(seed, steps.stream().filter(test).toList());
    }

    /** With commas between them. */
    String stepNumbers() {
        return steps.stream().map(step -> String.valueOf(step.number())).collect(joining(","));
    }

    private static Format formatOf(long seed) {
        return seed % 2 == 0 ? Format.ICEBERG : Format.HUDI;
    }
}
