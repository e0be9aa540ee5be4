package io.prestolakehouse.catalogs.rest;

import static com.facebook.presto.spi.StandardErrorCode.ALREADY_EXISTS;

import com.facebook.presto.spi.PrestoException;
import com.google.common.collect.Sets;
import io.prestolakehouse.catalogs.http.Reply;
import io.prestolakehouse.catalogs.http.Request;
import io.prestolakehouse.iceberg.protocol.CommitProtocol;
import io.prestolakehouse.iceberg.protocol.PositionDeletesRefused;
import io.prestolakehouse.spi.catalog.RequestRefused;
import io.prestolakehouse.spi.catalog.SwapOutcome;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.*;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.requests.*;

/** One commit through a REST catalog, which is sent the changes and what they rest on, and writes the metadata itself. */
record RestCommit(RestClient client, URI table, Optional<TableMetadata> base, TableMetadata next)
        implements CommitProtocol.Attempt {
    @Override
    public boolean send(BooleanSupplier stillWanted) {
        List<MetadataUpdate> updates = base.isPresent() ? next.changes() : creation();
        List<UpdateRequirement> requirements =
                base.map(this::requirements).orElseGet(() -> UpdateRequirements.forCreateTable(updates));
        Request request =
                Request.post(table, UpdateTableRequestParser.toJson(new UpdateTableRequest(requirements, updates)));
        if (!stillWanted.getAsBoolean()) {
            return false;
        }
        Reply reply = client.send(request);
        if (reply.status() == 409) {
            if (base.isEmpty()) {
                throw new PrestoException(ALREADY_EXISTS, "It was created by someone else meanwhile");
            }
            return false;
        }
        if (base.isEmpty() && reply.isBadRequest() && reply.says("\\blocation\\b.*\\bnot (allowed|supported)")) {
            // The commit of a staged table has to name the location, even if that is the server's own choice.
            client.server().habits().learn(Habits.Habit.NO_STAGING);
            throw new RequestRefused(
                    "The catalog stages tables but commits none. Run the statement again: it will then create the table first. (%s)"
                            .formatted(reply.describe()));
        }
        // No source gives the words of this refusal, so only a copy that then passes shows what it was about.
        Habits habits = client.server().habits();
        if (reply.isBadRequest() && reports(SnapshotSummary.ADD_POS_DELETE_FILES_PROP)) {
            habits.noteRefusedDeletes(table);
            throw new PositionDeletesRefused(reply.describe());
        }
        boolean followsRefusal = habits.takeRefusedDeletes(table);
        // Only a catalog's own answer counts, not the page of some proxy.
        if (reply.status() != 204) {
            reply.json();
        }
        if (followsRefusal
                && reports(SnapshotSummary.DELETED_FILES_PROP)
                && !reports(SnapshotSummary.ADD_POS_DELETE_FILES_PROP)) {
            habits.learn(Habits.Habit.NO_POSITION_DELETES);
        }
        return true;
    }

    /** Its part in a commit to several tables. */
    UpdateTableRequest changeOf(TableIdentifier id) {
        return UpdateTableRequest.create(id, requirements(base.orElseThrow()), next.changes());
    }

    @Override
    public boolean passesOtherCommits() {
        return true;
    }

    @Override
    public SwapOutcome findOutcome(TableMetadata latest) {
        if (!Objects.equals(latest.uuid(), next.uuid())) {
            return SwapOutcome.UNKNOWN;
        }
        if (base.isEmpty()) {
            return SwapOutcome.APPLIED;
        }
        Optional<Snapshot> added = changes(MetadataUpdate.AddSnapshot.class)
                .map(MetadataUpdate.AddSnapshot::snapshot)
                .filter(snapshot -> next.snapshot(snapshot.snapshotId()) != null)
                .findFirst();
        if (added.isEmpty()) {
            return showsEveryChange(latest) ? SwapOutcome.APPLIED : SwapOutcome.UNKNOWN;
        }
        if (latest.snapshot(added.get().snapshotId()) != null) {
            return SwapOutcome.APPLIED;
        }
        // Absence alone proves nothing: the snapshot may yet arrive, or have expired. But only one gets each number.
        long number = added.get().sequenceNumber();
        return number > 0 && latest.snapshots().stream().anyMatch(other -> other.sequenceNumber() == number)
                ? SwapOutcome.REJECTED
                : SwapOutcome.UNKNOWN;
    }

    /**
     * The server applies the changes to whatever metadata it has. The library's requirements would let a write pass a
     * change of columns, and an expiry pass a rollback to the snapshot that it removes.
     */
    private List<UpdateRequirement> requirements(TableMetadata from) {
        List<UpdateRequirement> all = new ArrayList<>(UpdateRequirements.forUpdateTable(from, next.changes()));
        if (all.stream().noneMatch(UpdateRequirement.AssertCurrentSchemaID.class::isInstance)) {
            all.add(new UpdateRequirement.AssertCurrentSchemaID(from.currentSchemaId()));
        }
        if (changes(MetadataUpdate.RemoveSnapshots.class).findAny().isPresent()) {
            all.removeIf(required ->
                    required instanceof UpdateRequirement.AssertRefSnapshotID ref && from.ref(ref.refName()) != null);
            from.refs()
                    .forEach((name, ref) -> all.add(new UpdateRequirement.AssertRefSnapshotID(name, ref.snapshotId())));
        }
        return all;
    }

    private boolean reports(String summaryKey) {
        return changes(MetadataUpdate.AddSnapshot.class)
                .anyMatch(added -> added.snapshot().summary().containsKey(summaryKey));
    }

    /** Builds the table from nothing. The changes that are at hand start at the staged table. */
    private List<MetadataUpdate> creation() {
        List<MetadataUpdate> updates = new ArrayList<>(List.of(
                new MetadataUpdate.AssignUUID(next.uuid()),
                new MetadataUpdate.UpgradeFormatVersion(next.formatVersion()),
                new MetadataUpdate.AddSchema(next.schema()),
                new MetadataUpdate.SetCurrentSchema(-1),
                new MetadataUpdate.AddPartitionSpec(next.spec()),
                new MetadataUpdate.SetDefaultPartitionSpec(-1),
                new MetadataUpdate.AddSortOrder(next.sortOrder()),
                new MetadataUpdate.SetDefaultSortOrder(-1),
                new MetadataUpdate.SetLocation(next.location()),
                new MetadataUpdate.SetProperties(next.properties())));
        updates.addAll(next.changes());
        return updates;
    }

    /** For a commit without a snapshot, which leaves no mark of its own: is all that it changed as it wanted it? */
    private boolean showsEveryChange(TableMetadata latest) {
        TableMetadata from = base.orElseThrow();
        List<Function<TableMetadata, Object>> aspects = new ArrayList<>(List.of(
                TableMetadata::formatVersion,
                TableMetadata::location,
                metadata -> metadata.schema().asStruct(),
                metadata -> metadata.spec().fields(),
                metadata -> metadata.sortOrder().fields()));
        Sets.union(from.properties().keySet(), next.properties().keySet())
                .forEach(key -> aspects.add(
                        metadata -> Optional.ofNullable(metadata.properties().get(key))));
        Sets.union(from.refs().keySet(), next.refs().keySet())
                .forEach(name -> aspects.add(metadata -> Optional.ofNullable(metadata.ref(name))));
        from.snapshots().forEach(snapshot -> aspects.add(metadata -> metadata.snapshot(snapshot.snapshotId()) != null));
        Stream.concat(from.statisticsFiles().stream(), next.statisticsFiles().stream())
                .forEach(file -> aspects.add(metadata -> metadata.statisticsFiles().stream()
                        .anyMatch(other -> other.path().equals(file.path()))));
        List<Function<TableMetadata, Object>> changed = aspects.stream()
                .filter(aspect -> !aspect.apply(from).equals(aspect.apply(next)))
                .toList();
        return !changed.isEmpty()
                && changed.stream().allMatch(aspect -> aspect.apply(latest).equals(aspect.apply(next)));
    }

    private <T extends MetadataUpdate> Stream<T> changes(Class<T> type) {
        return next.changes().stream().filter(type::isInstance).map(type::cast);
    }
}
