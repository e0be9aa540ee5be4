package io.prestolakehouse.sandbox.launcher;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterators;
import com.google.common.primitives.Ints;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A command's own flags, written {@code --name value} or {@code --name=value}, and its other arguments in order. */
public record Flags(Map<String, String> values, List<String> others) {
    public static Flags parse(List<String> arguments, Set<String> names) {
        Map<String, String> values = new HashMap<>();
        List<String> others = new ArrayList<>();
        for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
            String argument = rest.next();
            List<String> parts = Splitter.on('=').limit(2).splitToList(argument);
            String name = parts.get(0);
            if (!names.contains(name)) {
                others.add(argument);
                continue;
            }
            String value = parts.size() == 2 ? parts.get(1) : Iterators.getNext(rest, "");
            if (value == null || value.isEmpty() || value.startsWith("--")) {
                throw new SandboxException(name + " needs a value");
            }
            values.put(name, value);
        }
        return new Flags(Map.copyOf(values), List.copyOf(others));
    }

    public Optional<Path> path(String name) {
        return Optional.ofNullable(values.get(name)).map(Path::of);
    }

    public int number(String name, int byDefault, int maximum) {
        String text = values.getOrDefault(name, String.valueOf(byDefault));
        Integer number = Ints.tryParse(text);
        if (number == null || number < 0 || number > maximum) {
            throw new SandboxException("%s takes a number from 0 to %s, not '%s'".formatted(name, maximum, text));
        }
        return number;
    }

    public boolean asksForHelp() {
        return others.contains("--help") || others.contains("-h");
    }

    public void rejectOthers() {
        if (!others.isEmpty()) {
            throw new SandboxException("unknown argument '%s' (see lakehouse --help)".formatted(others.get(0)));
        }
    }
}
