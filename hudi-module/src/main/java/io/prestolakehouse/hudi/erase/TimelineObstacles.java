package io.prestolakehouse.hudi.erase;

import com.google.common.collect.Iterables;
import io.prestolakehouse.hudi.commit.Compactions;
import io.prestolakehouse.hudi.commit.FileIdWriters;
import io.prestolakehouse.hudi.context.Heartbeat;
import io.prestolakehouse.hudi.context.HudiWriteContext;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.hudi.timeline.Tags;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.hudi.timeline.TimelineVersions;
import io.prestolakehouse.runtime.erase.Obstacles;
import io.prestolakehouse.spi.format.maintain.Erasure;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.Set;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieTimeline;

/** What on a table's timeline stands in the way of an erasure. */
record TimelineObstacles(HudiWriteContext writeContext, Timeline timeline) {
    void addTo(Obstacles obstacles, Erasure.Rules rules) throws IOException {
        HoodieTableMetaClient table = timeline.metaClient();
        obstacles.add(
                "Tags keep old rows",
                Tags.all(writeContext.tableStorage(), table).keySet(),
                "Remove them with drop_tag");
        addUnfinished(table, obstacles);
        FileIdWriters.find(writeContext, table)
                .ifPresent(sign -> obstacles.add(
                        "A streaming writer may be running, since %s. Stop it, and set the table property %s to %s"
                                .formatted(sign.evidence(), FileIdWriters.STOPPED_AFTER, sign.instant())));
        if (!timeline.activeCommits().isEmpty()) {
            Commit last = Iterables.getLast(timeline.activeCommits());
            // A table is written only in the time zone of its timeline.
            new TimelineVersions(timeline, ZoneId.systemDefault())
                    .millisOf(last.completion())
                    .ifPresent(millis -> rules.protectsVersion(Instant.ofEpochMilli(millis))
                            .ifPresent(
                                    reason -> obstacles.add("Its commit %s is %s".formatted(last.instant(), reason))));
        }
    }

    /** The erasure itself finishes a clean, and clears away what our own failed statements left. */
    private void addUnfinished(HoodieTableMetaClient table, Obstacles obstacles) throws IOException {
        Set<String> own =
                new HashSet<>(Heartbeat.expired(writeContext.tableStorage()).keySet());
        own.addAll(Compactions.leftovers(table));
        obstacles.add(
                "Writes or plans are unfinished",
                table.getActiveTimeline()
                        .filterInflightsAndRequested()
                        .getInstantsAsStream()
                        .filter(instant -> !own.contains(instant.requestedTime())
                                && !instant.getAction().equals(HoodieTimeline.CLEAN_ACTION))
                        .map(instant -> instant.getAction() + " " + instant.requestedTime())
                        .toList(),
                "Wait for them, or have the engine that began them finish them or roll them back");
    }
}
