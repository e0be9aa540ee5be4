package io.prestolakehouse.hudi.commit;

import io.prestolakehouse.hudi.context.Changes;
import io.prestolakehouse.spi.format.write.CommitGate;
import io.prestolakehouse.spi.storage.Location;

/** Where one statement's changes go: into a commit of its own, or into that of its transaction. */
public interface WriteCommit {
    /** The write's journal. The directory around it is for the write's other files too, and goes if the write is killed. */
    Location journal();

    /** Returns the instant. */
    String begin();

    /** After any failure but an unknown outcome, the caller calls {@link #abandon}. */
    void complete(Changes changes, CommitGate gate);

    /** For changes that will never be committed. Never fails. */
    void abandon();

    /** Deletes the directory around the {@link #journal}. */
    void deleteOwnFiles();
}
