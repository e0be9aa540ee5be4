package io.prestolakehouse.hudi.write;

import static java.lang.Math.toIntExact;

import com.facebook.presto.common.Page;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.PeekingIterator;
import io.prestolakehouse.files.sort.ExternalSorter;
import io.prestolakehouse.hudi.context.NewFile;
import io.prestolakehouse.hudi.context.SliceReader;
import io.prestolakehouse.hudi.plan.SliceFiles;
import io.prestolakehouse.hudi.write.files.NewGroups;
import io.prestolakehouse.hudi.write.files.WriterFiles;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.format.write.RowWriter;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.storage.Location;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Applies inserts, updates and deletes by key, in bounded memory. It sorts them by key together with the stored keys,
 * resolves each key, sorts the outcome by file group, and writes one file for each group. No other writer of the
 * statement may change the same groups.
 */
final class KeyedChanges implements AutoCloseable {
    private final WriterFiles files;
    private final HudiWriteDetails details;
    private final StoredKeys stored;
    private final ExternalSorter byKey;
    private final ExternalSorter bySlice;
    private final List<Location> winningSlices = new ArrayList<>();

    KeyedChanges(WriterFiles files, HudiWriteDetails details) {
        this.files = files;
        this.details = details;
        this.stored = new StoredKeys(files, details);
        List<Field> fields = KeyEntries.fields(files.schema(), DataType.LONG);
        List<String> dataColumns = Lists.transform(files.schema().dataColumns(), Field::name);
        List<Integer> order = new ArrayList<>(List.of(KeyEntries.SCOPE, KeyEntries.KEY));
        details.orderingFields().forEach(name -> order.add(KeyEntries.FIRST_DATA_COLUMN + dataColumns.indexOf(name)));
        order.add(KeyEntries.KIND);
        this.byKey = files.writeContext().sorter(fields, order);
        this.bySlice = files.writeContext().sorter(fields, List.of(KeyEntries.SLICE, KeyEntries.KIND));
    }

    void add(Page entries) {
        byKey.add(stored.note(entries));
    }

    /** @param ownTask the only slice that the entries concern, if there is one */
    void finish(Optional<RowWriter.OwnTask> ownTask, NewGroups newGroups) throws IOException {
        Optional<SliceReader> reader = stored.find(ownTask, byKey::add);
        KeyResolver resolver = new KeyResolver(
                files.writeContext().tableStorage(),
                bySlice::add,
                entries -> newGroups.append(KeyEntries.stamped(entries, files)));
        Set<Integer> beyondLogs = resolver.resolve(byKey);
        resolver.winners().forEach(number -> winningSlices.add(SliceFiles.location(stored.slice(number))));
        byKey.close();
        newGroups.finish();

        PeekingIterator<Page> runs = Iterators.peekingIterator(runs());
        while (runs.hasNext()) {
            int number = sliceOf(runs.peek(), 0);
            ScanTask slice = stored.slice(number);
            try (GroupWriter group = writerOf(slice, reader.orElseThrow(), beyondLogs.contains(number))) {
                Multiset<KeyEntries.Kind> counts = com.google.common.collect.EnumMultiset.create(KeyEntries.Kind.class);
                while (runs.hasNext() && sliceOf(runs.peek(), 0) == number) {
                    Page run = runs.next();
                    counts.add(KeyEntries.Kind.at(run, 0), run.getPositionCount());
                    if (KeyEntries.Kind.at(run, 0) == KeyEntries.Kind.UPDATE) {
                        group.add(KeyEntries.stamped(run, files));
                    } else {
                        group.remove(run);
                    }
                }
                int updates = counts.count(KeyEntries.Kind.SUPERSEDE);
                group.finish(new NewFile.Counts(
                        counts.count(KeyEntries.Kind.UPDATE) - (long) updates,
                        updates,
                        counts.count(KeyEntries.Kind.DELETE)));
            }
        }
    }

    /** After {@link #finish}: the slices, each by its first file, with a row that a new one has lost against. */
    List<Location> winningSlices() {
        return List.copyOf(winningSlices);
    }

    Set<String> insertPartitions() {
        return stored.insertPartitions();
    }

    long retainedBytes() {
        return stored.retainedBytes() + byKey.retainedBytes() + bySlice.retainedBytes();
    }

    @Override
    public void close() {
        try (bySlice) {
            byKey.close();
        }
    }

    /** A transaction keeps to one file for each group, so a base file of its own gets no log. */
    private GroupWriter writerOf(ScanTask slice, SliceReader reader, boolean beyondLogs) throws IOException {
        boolean staged = SliceFiles.hasFileOf(slice, files.instant());
        if (details.updates() == HudiWriteDetails.Updates.NEW_BASE_FILE
                || beyondLogs
                || (staged && SliceFiles.logs(slice).isEmpty())) {
            return new GroupRewrite(files, reader, slice);
        }
        return staged ? new ContinuedLog(files, details, reader, slice) : new GroupLog(files, details, slice);
    }

    /** Pages whose entries all have one slice and one kind. */
    private Iterator<Page> runs() {
        return Stream.generate(bySlice::next)
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .flatMap(KeyedChanges::runsOf)
                .iterator();
    }

    private static Stream<Page> runsOf(Page page) {
        Cancellation.check();
        List<Page> runs = new ArrayList<>();
        int start = 0;
        for (int row = 1; row <= page.getPositionCount(); row++) {
            if (row == page.getPositionCount()
                    || sliceOf(page, row) != sliceOf(page, start)
                    || KeyEntries.Kind.at(page, row) != KeyEntries.Kind.at(page, start)) {
                runs.add(page.getRegion(start, row - start));
                start = row;
            }
        }
        return runs.stream();
    }

    private static int sliceOf(Page entries, int row) {
        return toIntExact(entries.getBlock(KeyEntries.SLICE).getLong(row));
    }
}
