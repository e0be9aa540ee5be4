package io.prestolakehouse.benchmarks.measure;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What one run of a suite measured. */
public record SuiteResult(String suite, String machine, double scaleFactor, List<Figure> figures, List<Race> races) {
    private static final ObjectMapper JSON = new ObjectMapper().enable(SerializationFeature.INDENT_OUTPUT);

    public static Path file(Path directory, String suite) {
        return directory.resolve(suite + ".json");
    }

    public static SuiteResult read(Path file) throws IOException {
        return JSON.readValue(file.toFile(), SuiteResult.class);
    }

    public void write(Path directory) throws IOException {
        JSON.writeValue(file(directory, suite).toFile(), this);
    }
}
