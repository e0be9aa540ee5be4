package io.prestolakehouse.connector.metadata;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.spi.ColumnMetadata;
import com.facebook.presto.spi.ConnectorPageSource;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorTableMetadata;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.SystemTable;
import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.connector.scan.TablePageSources;
import io.prestolakehouse.connector.session.QueryContexts;
import io.prestolakehouse.connector.types.EngineBlocks;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.connector.types.SessionClock;
import io.prestolakehouse.files.scan.PageStream;
import io.prestolakehouse.spi.format.read.MetadataTable;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link MetadataTable} as one of Presto's system tables, which the coordinator reads by itself. */
public record MetadataSystemTable(SchemaTableName name, MetadataTable table, PrestoTypes types, QueryContexts contexts)
        implements SystemTable {
    @Override
    public Distribution getDistribution() {
        return Distribution.SINGLE_COORDINATOR;
    }

    @Override
    public ConnectorTableMetadata getTableMetadata() {
        return new ConnectorTableMetadata(
                name,
                table.schema().fields().stream()
                        .map(field -> ColumnMetadata.builder()
                                .setName(field.sqlName())
                                .setType(types.of(field.type()))
                                .build())
                        .toList());
    }

    @Override
    public ConnectorPageSource pageSource(
            ConnectorTransactionHandle transaction, ConnectorSession session, TupleDomain<Integer> constraint) {
        List<LakehouseColumnHandle> columns =
                table.schema().fields().stream().map(LakehouseColumnHandle::of).toList();
        return TablePageSources.of(
                name,
                new Pages(table.pages()),
                columns,
                new EngineBlocks(types, SessionClock.of(session)),
                contexts.of(session));
    }

    /** It asks for the stream at the first page. */
    public static PageStream streamOf(Supplier<Stream<Page>> pages) {
        return new Pages(pages);
    }

    private static final class Pages implements PageStream {
        private final Supplier<Stream<Page>> source;
        private Stream<Page> stream = Stream.empty();
        private @Nullable Iterator<Page> pages;

        Pages(Supplier<Stream<Page>> source) {
            this.source = source;
        }

        @Override
        public Optional<Page> next() {
            if (pages == null) {
                stream = source.get();
                pages = stream.iterator();
            }
            return pages.hasNext() ? Optional.of(pages.next()) : Optional.empty();
        }

        @Override
        public long retainedBytes() {
            return 0;
        }

        @Override
        public void close() {
            stream.close();
        }
    }
}
