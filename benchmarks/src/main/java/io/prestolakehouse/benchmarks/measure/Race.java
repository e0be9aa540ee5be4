package io.prestolakehouse.benchmarks.measure;

import static java.util.Objects.requireNonNull;

import com.google.common.math.Quantiles;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The times of one case, by contender, in milliseconds. */
public record Race(String name, Map<String, Times> times) {
    public record Spread(double median, double min, double max) {
        static Spread of(List<Contender.Sample> samples, Function<Contender.Sample, Duration> measure) {
            List<Double> millis = samples.stream()
                    .map(sample -> Math.round(measure.apply(sample).toNanos() / 1e5) / 10.0)
                    .toList();
            return new Spread(Quantiles.median().compute(millis), Collections.min(millis), Collections.max(millis));
        }
    }

    public record Times(int runs, Spread wall, Spread cpu, Spread processCpu) {
        static Times of(List<Contender.Sample> samples) {
            return new Times(
                    samples.size(),
                    Spread.of(samples, Contender.Sample::wall),
                    Spread.of(samples, Contender.Sample::cpu),
                    Spread.of(samples, Contender.Sample::processCpu));
        }
    }

    /** How many times as long one contender took as another, by their medians. */
    public double ratio(Function<Times, Spread> measure, String one, String other) {
        return measure.apply(requireNonNull(times.get(one), one)).median()
                / measure.apply(requireNonNull(times.get(other), other)).median();
    }

    /** The median wall time of one contender. */
    public double wall(String contender) {
        return requireNonNull(times.get(contender), contender).wall().median();
    }

    public static double geometricMean(List<Race> races, Function<Times, Spread> measure, String one, String other) {
        return Math.exp(races.stream()
                .mapToDouble(race -> Math.log(race.ratio(measure, one, other)))
                .average()
                .orElseThrow());
    }
}
