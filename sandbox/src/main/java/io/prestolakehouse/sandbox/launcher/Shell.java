package io.prestolakehouse.sandbox.launcher;

import com.google.common.collect.ImmutableList;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Presto's own CLI. It runs in this JVM, in a class loader of its own, so the terminal, the signals and the exit code
 * are its own, and it cannot outlive the launcher.
 */
public final class Shell {
    private final ClassLoader loader;
    private final List<String> flags;

    /** Fails on flags that the CLI does not take, before any server is started for it. */
    public Shell(Path cliJar, List<String> flags) throws IOException {
        this.loader = new URLClassLoader(new URL[] {cliJar.toUri().toURL()}, ClassLoader.getPlatformClassLoader());
        this.flags = List.copyOf(flags);
        try {
            Class<?> parser = loader.loadClass("io.airlift.airline.SingleCommand");
            Object command = parser.getMethod("singleCommand", Class.class)
                    .invoke(null, loader.loadClass("com.facebook.presto.cli.Console"));
            parser.getMethod("parse", Iterable.class).invoke(command, flags);
        } catch (ReflectiveOperationException e) {
            throw failure(e, " (see lakehouse sql --help)");
        }
    }

    public boolean onlyPrintsHelp() {
        return Stream.of("--help", "-h", "--version").anyMatch(flags::contains);
    }

    public void run() {
        callMain(flags);
    }

    /** The CLI ends by exiting the JVM. Of a flag given twice it takes the last, so the user's win. */
    public void run(URI server) {
        callMain(ImmutableList.<String>builder()
                .add("--server", server.toString(), "--catalog", "lakehouse")
                .addAll(flags)
                .build());
    }

    private void callMain(List<String> arguments) {
        Thread.currentThread().setContextClassLoader(loader);
        try {
            loader.loadClass("com.facebook.presto.cli.Presto")
                    .getMethod("main", String[].class)
                    .invoke(null, (Object) arguments.toArray(String[]::new));
        } catch (ReflectiveOperationException e) {
            throw failure(e, "");
        }
    }

    private static SandboxException failure(ReflectiveOperationException exception, String advice) {
        Throwable cause =
                exception instanceof InvocationTargetException thrown ? thrown.getTargetException() : exception;
        return new SandboxException("Presto's CLI: " + cause.getMessage() + advice, cause);
    }
}
