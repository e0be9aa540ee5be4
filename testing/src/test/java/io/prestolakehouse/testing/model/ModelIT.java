package io.prestolakehouse.testing.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import io.prestolakehouse.testing.Guard;
import io.prestolakehouse.testing.Launch;
import io.prestolakehouse.testing.Sandbox;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Random histories of both formats against a model. docs/dev/testing.md has the properties of a long run. */
@Guard
class ModelIT {
    /** The steps of the short run, by seeds whose tables suit them. All else about them is random. */
    private static final ImmutableMap<Long, String> SHORT_RUN = ImmutableMap.of(
            -56L, "INSERT LIBRARY_UPSERT TRANSACTION OVERWRITE CHANGE_FIELDS COMPACT ERASE_HISTORY",
            -15L, "INSERT CREATE_INDEX TAG TRANSACTION ROLLBACK RENAME_COLUMN LIBRARY_UPSERT ERASE_HISTORY",
            -46L, "INSERT CHERRYPICK LIBRARY_EQUALITY_DELETE DROP_COLUMN ADD_FILES MERGE COPY_TABLE",
            -51L, "LIBRARY_UPSERT OVERWRITE INSERT DELETE_PARTITIONS COMPACT REMOVE_ORPHANS COPY_TABLE");

    @Test
    void everyVersionHasTheRowsOfTheModel() throws Exception {
        long first = Long.getLong("model.first", 0);
        int steps = Integer.getInteger("model.steps", 12);
        Optional<Integer> count = Optional.ofNullable(Integer.getInteger("model.count"));
        Optional<List<String>> kept =
                Optional.ofNullable(System.getProperty("model.keep")).map(Splitter.on(',')::splitToList);
        List<History> histories = count.map(
                        size -> LongStream.range(first, first + size).boxed())
                .orElseGet(SHORT_RUN.keySet()::stream)
                .map(seed -> history(seed, steps))
                .map(history ->
                        history.keeping(step -> kept.map(numbers -> numbers.contains(String.valueOf(step.number())))
                                .orElse(true)))
                .toList();
        Path log = Launch.PROJECT.resolve("testing/target/model-%d.log".formatted(first));
        // The time limit does not count the server's start.
        Sandbox.client();
        Campaign campaign = new Campaign(
                () -> Sandbox.newSchemaApart("model").withSession("task_concurrency", 2),
                log,
                steps,
                Integer.getInteger("model.shrink", 30));
        List<String> failures = campaign.play(
                histories,
                Integer.getInteger("model.threads", 2),
                Optional.ofNullable(Long.getLong("model.minutes")).map(Duration::ofMinutes));

        assertThat(failures).as("histories that failed; see also %s", log).isEmpty();
        if (count.isEmpty()) {
            assertThat(campaign.counts())
                    .as("what the short run did")
                    .noneMatch(what -> what.startsWith(Run.PASSED_OVER));
        }
    }

    private static History history(long seed, int steps) {
        String actions = SHORT_RUN.get(seed);
        return actions == null
                ? History.random(seed, steps)
                : History.of(
                        seed,
                        Splitter.on(' ')
                                .splitToStream(actions)
                                .map(Action::valueOf)
                                .toList());
    }
}
