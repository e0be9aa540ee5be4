package io.prestolakehouse.connector;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchRule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.ClientPool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each module may use. */
class ArchitectureTest {
    private static final String OURS = "io.prestolakehouse..";
    private static final String CORE = "io.prestolakehouse.core..";
    private static final String ICEBERG = "io.prestolakehouse.iceberg..";
    private static final String HUDI = "io.prestolakehouse.hudi..";
    private static final String STORES = "io.prestolakehouse.storage..";
    private static final String CATALOGS = "io.prestolakehouse.catalogs..";
    private static final String PROCEDURES = "io.prestolakehouse.procedures..";
    private static final String CONNECTOR = "io.prestolakehouse.connector..";
    private static final String ICEBERG_LIBRARY = "org.apache.iceberg..";
    private static final String HUDI_LIBRARY = "org.apache.hudi..";

    private static final DescribedPredicate<JavaClass> STORAGE_AND_CATALOG = resideInAnyPackage(
                    "org.apache.iceberg.io",
                    "org.apache.iceberg.catalog",
                    "org.apache.iceberg.jdbc",
                    "org.apache.iceberg.exceptions")
            .or(belongToAnyOf(CatalogProperties.class, ClientPool.class))
            // What the catalog's methods return.
            .or(belongToAnyOf(org.apache.iceberg.Table.class));

    private static final ImmutableList<ArchRule> RULES = ImmutableList.of(
            forbid(
                    resideInAPackage(CORE),
                    resideInAnyPackage(OURS, ICEBERG_LIBRARY, HUDI_LIBRARY)
                            .and(except(CORE))
                            .and(DescribedPredicate.not(STORAGE_AND_CATALOG))),
            forbid(
                    resideInAPackage(ICEBERG),
                    resideInAnyPackage(OURS, HUDI_LIBRARY).and(except(CORE, ICEBERG))),
            forbid(
                    resideInAPackage(HUDI),
                    resideInAnyPackage(OURS, ICEBERG_LIBRARY).and(except(CORE, HUDI))),
            forbid(
                    resideInAPackage(STORES),
                    resideInAnyPackage(OURS, ICEBERG_LIBRARY, HUDI_LIBRARY).and(except(CORE, STORES))),
            forbid(
                    resideInAPackage(CATALOGS),
                    resideInAnyPackage(OURS, HUDI_LIBRARY).and(except(CORE, ICEBERG, CATALOGS))),
            forbid(resideInAPackage(PROCEDURES), resideInAPackage(OURS).and(except(CORE, PROCEDURES, ICEBERG, HUDI))),
            forbid(
                    resideInAPackage(PROCEDURES).and(except("io.prestolakehouse.procedures.iceberg..")),
                    resideInAnyPackage(ICEBERG, ICEBERG_LIBRARY)),
            forbid(
                    resideInAPackage(PROCEDURES).and(except("io.prestolakehouse.procedures.hudi..")),
                    resideInAnyPackage(HUDI, HUDI_LIBRARY)),
            forbid(
                    resideInAPackage(CONNECTOR)
                            .and(DescribedPredicate.not(belongToAnyOf(LakehouseConnectorFactory.class))),
                    resideInAnyPackage(ICEBERG, HUDI, CATALOGS)),
            forbid(resideInAPackage(CONNECTOR), resideInAnyPackage(ICEBERG_LIBRARY, HUDI_LIBRARY)),
            forbid(
                    resideInAPackage(OURS),
                    resideInAPackage("com.facebook.presto..")
                            .and(except("com.facebook.presto.spi..", "com.facebook.presto.common.."))));

    @Test
    void thePluginKeepsTheRules() {
        JavaClasses classes = new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("io.prestolakehouse");

        // A rule also fails if it finds no class to check.
        RULES.forEach(rule -> rule.check(classes));
    }

    @ParameterizedTest
    @CsvSource({
        "core, io.prestolakehouse.iceberg, 1",
        "core, org.apache.iceberg.avro, 1",
        "core, org.apache.hudi, 1",
        "core, org.apache.iceberg.io, 0",
        "iceberg, io.prestolakehouse.hudi, 1",
        "hudi, io.prestolakehouse.procedures, 1",
        "hudi, org.apache.iceberg.io, 1",
        "catalogs, io.prestolakehouse.hudi, 1",
        "catalogs, io.prestolakehouse.iceberg, 0",
        "procedures, io.prestolakehouse.connector, 1",
        "procedures, io.prestolakehouse.iceberg, 1",
        "procedures.iceberg, io.prestolakehouse.hudi, 1",
        "procedures.iceberg, io.prestolakehouse.iceberg, 0",
        "connector, io.prestolakehouse.hudi, 1",
        "connector, org.apache.iceberg, 1",
        "connector, com.facebook.presto.hive, 1"
    })
    void theRulesNoticeAForbiddenUse(String module, String usedPackage, int brokenRules, @TempDir Path directory)
            throws IOException {
        Path user = Files.writeString(
                directory.resolve("User.java"),
                "package io.prestolakehouse.%s; class User { %s.Used used; }".formatted(module, usedPackage));
        Path used = Files.writeString(
                directory.resolve("Used.java"), "package %s; public class Used {}".formatted(usedPackage));
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                directory.toString(),
                                "-d",
                                directory.toString(),
                                user.toString(),
                                used.toString()))
                .isZero();
        JavaClasses classes = new ClassFileImporter().importPath(directory);

        assertThat(RULES)
                .filteredOn(
                        rule -> rule.allowEmptyShould(true).evaluate(classes).hasViolation())
                .hasSize(brokenRules);
    }

    /** The sandbox is built after this module, so its sources stand in for its classes. */
    @Test
    void theSandboxUsesNoneOfThePluginsClasses() throws IOException {
        List<Path> sources;
        try (Stream<Path> files = Files.walk(Path.of("../sandbox/src"))) {
            sources = files.filter(file -> file.toString().endsWith(".java")).toList();
        }
        assertThat(sources).isNotEmpty();
        for (Path source : sources) {
            assertThat(Files.readString(source))
                    .as("%s", source)
                    .doesNotContainPattern("import (static )?io\\.prestolakehouse\\.(?!sandbox\\.)");
        }
    }

    private static ArchRule forbid(DescribedPredicate<JavaClass> users, DescribedPredicate<JavaClass> used) {
        return noClasses().that(users).should().dependOnClassesThat(used);
    }

    private static DescribedPredicate<JavaClass> except(String... packages) {
        return JavaClass.Predicates.resideOutsideOfPackages(packages);
    }
}
