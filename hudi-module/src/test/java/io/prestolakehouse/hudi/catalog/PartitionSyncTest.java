package io.prestolakehouse.hudi.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.spi.mapping.MetastoreEntry;
import io.prestolakehouse.spi.mapping.MetastorePartitions.Partition;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionSyncTest {
    private static final SchemaTableName NAME = new SchemaTableName("s", "t");

    private final MemoryMetastore metastore = new MemoryMetastore();
    private final Map<List<String>, Partition> listed = metastore.partitionsOf(NAME);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            p=a                          | 1 | false | [[a]]
            p=a/q=7                      | 2 | false | [[a, 7]]
            2024/01/02                   | 3 | false | [[2024, 01, 02]]
            2024/01/02                   | 1 | false | [[2024-01-02]]
            p=eu/de                      | 1 | false | [[eu/de]]
            a=b                          | 1 | false | [[a=b]]
            p=__HIVE_DEFAULT_PARTITION__ | 1 | true  | [[__HIVE_DEFAULT_PARTITION__]]
            p=a%2Fb                      | 1 | true  | [[a%2Fb], [a/b]]
            p=a%2Fb                      | 1 | false | [[a%2Fb]]
            eu/de/7                      | 2 | false | []
            p=                           | 1 | false | []
            """)
    void aPathGivesItsValues(String path, int keys, boolean urlEncoded, String spellings) {
        assertThat(new PartitionValues(keys, List.of("p"), urlEncoded, false, true).spellings(path))
                .hasToString(spellings);
    }

    /** The values are what Hudi 1.2.0's extractors return, and what its SQL modes then make of them. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            p=10%3A00         | 1 | [10%3A00]       | [10:00]
            10%3A00           | 1 | [10%3A00]       | [10:00]
            p=a%3Db           | 1 | [a%3Db]         | [a=b]
            p=a+b 100%25      | 1 | [a+b 100%25]    | [a+b 100%]
            p=%253A           | 1 | [%253A]         | [%3A]
            p=10%3A00/q=a%2Fb | 2 | [10%3A00, a%2Fb] | [10:00, a/b]
            10%3A00/a%2Fb     | 2 | [10%3A00, a%2Fb] | [10:00, a/b]
            """)
    void anEncodedPathHasTheSpellingsOfHudisTool(String path, int keys, String throughApi, String throughSql) {
        assertThat(new PartitionValues(keys, List.of("p"), true, false, true).spellings(path))
                .map(Object::toString)
                .containsExactly(throughApi, throughSql);
    }

    @Test
    void escapesStayAsHudisToolLooksForThemUnlessTheDirectoryIsListed() {
        put(at("a:b", "s3://b/t/p=a%3Ab"));

        sync().apply(Set.of("p=a%3Ab", "p=c%3Ad"), Set.of());

        assertThat(listed.values())
                .containsExactlyInAnyOrder(at("a:b", "s3://b/t/p=a%3Ab"), at("c%3Ad", "s3://b/t/p=c%3Ad"));
    }

    @Test
    void aDirectoryThatIsListedTwiceKeepsTheToolsSpelling() {
        put(at("a:b", "s3://b/t/p=a%3Ab"), at("a%3Ab", "s3a://b/t/p=a%3Ab/"));

        sync().apply(Set.of("p=a%3Ab"), Set.of());

        assertThat(listed).containsOnlyKeys(List.of(List.of("a%3Ab")));
    }

    @Test
    void aListingMovesAddsAndDropsButLeavesWhatLiesElsewhere() {
        put(at("moved", "s3://old/t/p=moved"), at("gone", "s3://b/t/p=gone"), at("other", "s3://b/t2/p=other"));

        sync().applyAll(() -> Set.of("p=moved", "p=new"));

        assertThat(listed.values())
                .containsExactlyInAnyOrder(
                        at("moved", "s3://b/t/p=moved"), at("new", "s3://b/t/p=new"), at("other", "s3://b/t2/p=other"));
    }

    @Test
    void aDirectoryDoesNotTakeTheValuesOfAnother() {
        assertThat(sync().apply(Set.of("a-b", "a/b"), Set.of()).unlisted()).containsExactly("a/b");
        assertThat(sync().apply(Set.of("a/b"), Set.of()).unlisted()).containsExactly("a/b");
        assertThat(listed.values()).containsExactly(at("a-b", "s3://b/t/a-b"));
    }

    private PartitionSync sync() {
        MetastoreEntry entry = MetastoreEntry.external(
                "owner", Map.of(), "s3://b/t/", MetastoreEntry.FileLayout.NONE, List.of(), List.of());
        return new PartitionSync(
                entry, metastore.partitions(NAME, entry), new PartitionValues(1, List.of("p"), true, false, true));
    }

    private void put(Partition... partitions) {
        for (Partition partition : partitions) {
            listed.put(partition.values(), partition);
        }
    }

    private static Partition at(String value, String location) {
        return new Partition(List.of(value), location, 0);
    }
}
