package io.prestolakehouse.hudi.ddl;

import io.prestolakehouse.hudi.commit.Compactions;
import io.prestolakehouse.hudi.commit.FileIdWriters;
import io.prestolakehouse.hudi.commit.PendingCommit;
import io.prestolakehouse.hudi.commit.ReadState;
import io.prestolakehouse.hudi.context.Changes;
import io.prestolakehouse.hudi.context.HudiWriteContext;
import io.prestolakehouse.hudi.context.SliceReader;
import io.prestolakehouse.hudi.plan.SliceFiles;
import io.prestolakehouse.hudi.snapshot.HudiSnapshot;
import io.prestolakehouse.hudi.timeline.Tags;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.format.write.WritableTable;
import io.prestolakehouse.spi.statistics.FileSummary;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;

/** A DELETE of whole partitions: a replace commit of all their file groups. */
public record PartitionDrop(
        HudiWriteContext writeContext, ReadState readState, SliceReader reader, List<ScanTask> slices)
        implements WritableTable.FileDrop {
    /** How many footers the coordinator reads, only to count rows. */
    private static final int MAX_FOOTERS_READ = 200;

    /** The slices to drop. Empty if the DELETE has to go through the rows, which keeps the file groups. */
    public static Optional<List<ScanTask>> slices(
            HudiWriteContext writeContext, HudiSnapshot snapshot, TableFilter filter) {
        if (!snapshot.timeline().config().isTablePartitioned()
                || !filter.conditions().stream()
                        .allMatch(condition -> snapshot.partitionColumns()
                                .contains(condition.column().id()))) {
            return Optional.empty();
        }
        HoodieTableMetaClient table = snapshot.timeline().metaClient();
        if (FileIdWriters.find(writeContext, table).isPresent() || Tags.needFileGroups(table)) {
            return Optional.empty();
        }
        // A log of deletes may follow a plan to compact its group, and a replacement may not.
        Set<HoodieFileGroupId> planned = Compactions.pending(table).keySet();
        return snapshot.wholePartitions(filter, HudiWriteContext.assumingNothing(writeContext.queryContext()))
                .filter(slices -> slices.stream().map(writeContext::groupOf).noneMatch(planned::contains));
    }

    @Override
    public OptionalLong commit() {
        OptionalLong rows = rows();
        if (!slices.isEmpty()) {
            readState
                    .reads()
                    .addWholePartitions(
                            slices.stream().map(writeContext::partitionOf).collect(Collectors.toSet()));
            new PendingCommit(writeContext, readState, WriteOperationType.DELETE_PARTITION)
                    .run(new Changes(List.of(), slices, reader.schema().toAvroSchema()));
        }
        return rows;
    }

    /** Only a merge tells what logs do to the count. */
    private OptionalLong rows() {
        if (slices.size() > MAX_FOOTERS_READ
                || !slices.stream().map(SliceFiles::logs).allMatch(List::isEmpty)) {
            return OptionalLong.empty();
        }
        long rows = 0;
        for (ScanTask slice : slices) {
            Optional<FileSummary> footer = slice.baseFile()
                    .flatMap(file -> writeContext
                            .services()
                            .files()
                            .summary(file, writeContext.queryContext().uncounted()));
            if (footer.isEmpty()) {
                return OptionalLong.empty();
            }
            rows += footer.get().rows();
        }
        return OptionalLong.of(rows);
    }
}
