package io.prestolakehouse.testing.model;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.prestolakehouse.sandbox.client.Client;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/** Plays many histories, carries on past those that fail, and keeps a log from which an interrupted run can be read. */
final class Campaign {
    private static final int TOTALS_EVERY = 25;

    /** Procedures that delete files read the schema's other tables, which must then stand still. */
    @SuppressWarnings("ThreadLocalUsage") // Its threads end with the campaign
    private final ThreadLocal<Client> clients;

    private final Path log;
    private final int mostSteps;
    private final int shrinkAttempts;
    private final Multiset<String> counts = TreeMultiset.create();
    private final List<String> failures = new ArrayList<>();
    private final Stopwatch clock = Stopwatch.createStarted();
    private int passed;

    Campaign(Supplier<Client> newSchema, Path log, int mostSteps, int shrinkAttempts) throws IOException {
        this.clients = ThreadLocal.withInitial(newSchema);
        this.log = Files.writeString(log, "");
        this.mostSteps = mostSteps;
        this.shrinkAttempts = shrinkAttempts;
    }

    /** Returns a report on each history that failed. None begins after the time limit. */
    List<String> play(List<History> histories, int threads, Optional<Duration> limit)
            throws InterruptedException, ExecutionException {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            for (Future<Object> done : pool.invokeAll(Lists.transform(
                    histories,
                    history -> Executors.callable(() -> {
                        if (limit.isEmpty() || clock.elapsed().compareTo(limit.get()) < 0) {
                            play(history);
                        }
                    })))) {
                done.get();
            }
        } finally {
            pool.shutdownNow();
        }
        printTotals();
        return failures;
    }

    /** Of the histories that passed. */
    synchronized Multiset<String> counts() {
        return ImmutableMultiset.copyOf(counts);
    }

    private void play(History history) {
        Client client = clients.get();
        Run run = Run.of(history, client);
        if (run.failure().isEmpty()) {
            passed(run);
            return;
        }
        print("seed %d FAILED after %d steps"
                .formatted(history.seed(), run.reached().steps().size()));
        Map<History, Run> runs = new HashMap<>(Map.of(run.reached(), run));
        History shortest = Shrinker.shrink(
                run.reached(),
                shorter -> runs.computeIfAbsent(shorter, key -> Run.of(key, client))
                        .failsLike(run),
                shrinkAttempts);
        failed(requireNonNull(runs.get(shortest)));
    }

    private synchronized void passed(Run run) {
        counts.addAll(run.counts());
        print("seed %d passed (%d so far, %d s)"
                .formatted(run.reached().seed(), ++passed, clock.elapsed().toSeconds()));
        if (passed % TOTALS_EVERY == 0) {
            printTotals();
        }
    }

    private synchronized void failed(Run run) {
        String report =
                "Seed %d fails. Its shortest history found: -Dmodel.first=%<d -Dmodel.count=1 -Dmodel.steps=%d -Dmodel.keep=%s\nThe table is in %s\n  %s\n%s"
                        .formatted(
                                run.reached().seed(),
                                mostSteps,
                                run.reached().stepNumbers(),
                                run.root(),
                                String.join("\n  ", run.transcript()),
                                Throwables.getStackTraceAsString(run.failure().orElseThrow()));
        failures.add(report);
        print(report);
    }

    /** Of the histories that passed. */
    private synchronized void printTotals() {
        print("Totals: %d histories passed, %d failed".formatted(passed, failures.size())
                + counts.entrySet().stream()
                        .map(count -> "\n%8d %s".formatted(count.getCount(), count.getElement()))
                        .collect(joining()));
    }

    private synchronized void print(String text) {
        try {
            Files.writeString(log, text + "\n", StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
