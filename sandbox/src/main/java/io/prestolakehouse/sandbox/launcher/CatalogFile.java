package io.prestolakehouse.sandbox.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;

/** The catalog file of {@code lakehouse}: the embedded default or a user's own. */
public final class CatalogFile {
    private final byte[] content;

    private CatalogFile(byte[] content) {
        this.content = content;
    }

    /** Iceberg's JDBC catalog on a SQLite file in the warehouse, which is created if it is missing. */
    public static CatalogFile embedded(Path warehouse) {
        try {
            Path directory = Files.isDirectory(warehouse) ? warehouse : Files.createDirectories(warehouse);
            return new CatalogFile(PropertiesFiles.encode(Map.of(
                    "connector.name", "lakehouse",
                    "iceberg.catalog.type", "jdbc",
                    "iceberg.catalog.warehouse", directory.toRealPath().toString(),
                    "lakehouse.allow-moved-tables", "true",
                    "lakehouse.hudi.single-writer", "true")));
        } catch (IOException e) {
            throw new SandboxException("cannot use %s as the warehouse directory (%s)".formatted(warehouse, e), e);
        }
    }

    public static CatalogFile of(String text) {
        return new CatalogFile(PropertiesFiles.escapeNonAscii(text.getBytes(UTF_8)));
    }

    public static CatalogFile read(Path file) {
        try {
            return new CatalogFile(PropertiesFiles.escapeNonAscii(Files.readAllBytes(file)));
        } catch (NoSuchFileException e) {
            throw new SandboxException("the catalog file %s does not exist".formatted(file), e);
        } catch (IOException e) {
            throw new SandboxException("cannot read the catalog file %s (%s)".formatted(file, e), e);
        }
    }

    /** The catalogs of a directory's {@code *.properties} files, by their names. */
    public static Map<String, CatalogFile> readAll(Path directory) {
        try {
            return MoreFiles.listFiles(directory).stream()
                    .filter(file -> MoreFiles.getFileExtension(file).equals("properties"))
                    .collect(Collectors.toMap(MoreFiles::getNameWithoutExtension, CatalogFile::read));
        } catch (IOException e) {
            throw new SandboxException("cannot read the catalog directory %s (%s)".formatted(directory, e), e);
        }
    }

    void writeTo(Path file) throws IOException {
        Files.write(file, content);
    }
}
