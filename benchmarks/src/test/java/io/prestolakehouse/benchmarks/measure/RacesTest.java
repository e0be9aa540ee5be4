package io.prestolakehouse.benchmarks.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.prestolakehouse.benchmarks.Scale;
import io.prestolakehouse.sandbox.launcher.JvmProfile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;

class RacesTest {
    private final Races races =
            new Races("test", new Scale("test", 1, Duration.ZERO, 3, Duration.ZERO, JvmProfile.QUICK_START), () -> {});

    @Test
    void interleavesTheRunsAndTakesMediansWithoutTheWarmUp() {
        List<String> order = new ArrayList<>();
        Scale warmingOnce = new Scale("test", 1, Duration.ofNanos(1), 3, Duration.ZERO, JvmProfile.QUICK_START);
        Race race = new Races("test", warmingOnce, () -> {})
                .run("case", List.of(taking("a", order, 900, 10, 50, 20), taking("b", order, 900, 80, 60, 70)));

        assertThat(order).containsExactly("a", "b", "a", "b", "b", "a", "a", "b");
        assertThat(race.times().get("a").wall()).isEqualTo(new Race.Spread(20, 10, 50));
        assertThat(race.ratio(Race.Times::wall, "b", "a")).isEqualTo(3.5);
    }

    @Test
    void aWrongAnswerEndsTheRun() {
        Contender right = Contender.inProcess("right", () -> List.of(List.of("x", 1L, 0.3), List.of("y", 2L, 5.0)));
        Contender reordered =
                Contender.inProcess("reordered", () -> List.of(List.of("y", 2, 5.0), List.of("x", 1, 0.1 + 0.2)));
        assertThat(races.run("case", List.of(right, reordered)).times().values())
                .extracting(Race.Times::runs)
                .containsExactly(3, 3);

        for (List<? extends List<?>> rows : List.of(
                List.of(List.of("x", 1L, 0.3)),
                List.of(List.of("x", 1L, 0.3001), List.of("y", 2L, 5.0)),
                List.of(List.of("x", 2L, 0.3), List.of("y", 1L, 5.0)))) {
            assertThatThrownBy(() -> races.run("case", List.of(right, Contender.inProcess("wrong", () -> rows))))
                    .hasMessageContaining("In case, wrong answered");
        }
    }

    private static Contender taking(String name, List<String> order, int... millis) {
        Iterator<Integer> times = Arrays.stream(millis).iterator();
        return new Contender(name, () -> {
            order.add(name);
            Duration time = Duration.ofMillis(times.next());
            return new Contender.Sample(time, time, time, List.of());
        });
    }
}
