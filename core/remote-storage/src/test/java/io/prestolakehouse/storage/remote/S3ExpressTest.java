package io.prestolakehouse.storage.remote;

import static io.prestolakehouse.storage.remote.Stores.random;
import static io.prestolakehouse.storage.remote.Stores.read;
import static io.prestolakehouse.storage.remote.Stores.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.prestolakehouse.spi.context.StorageFactory;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.testing.context.TestContext;
import io.prestolakehouse.testing.stores.DirectoryBucketStandIn;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class S3ExpressTest extends StorageContract {
    private final DirectoryBucketStandIn bucket = new DirectoryBucketStandIn();

    @Override
    Storage newStorage() {
        return withKey(DirectoryBucketStandIn.ACCESS_KEY);
    }

    /** The class and the ACL are meant for the catalog's other buckets. */
    private Storage withKey(String key) {
        return Stores.of("""
                hive.s3.endpoint=%s
                hive.s3.region=us-west-2
                hive.s3.aws-access-key=%s
                hive.s3.aws-secret-key=a-dummy-secret
                hive.s3.multipart.min-file-size=5MB
                hive.s3.multipart.min-part-size=5MB
                hive.s3.storage-class=INTELLIGENT_TIERING
                hive.s3.upload-acl-type=BUCKET_OWNER_FULL_CONTROL
                """.formatted(bucket.endpoint(), key));
    }

    @Override
    String newRoot() {
        return "s3://" + DirectoryBucketStandIn.BUCKET;
    }

    @Override
    List<String> spellings() {
        return List.of("s3a://" + DirectoryBucketStandIn.BUCKET);
    }

    @AfterEach
    void stop() {
        bucket.close();
    }

    @Test
    void aDamagedUploadIsSentAgainInTheSameSession() {
        for (byte[] content : List.of(random(100), random(11 << 20))) {
            bucket.toDamage.set(1);
            write(storage, at("/" + content.length), content);

            assertThat(bucket.toDamage).hasValue(0);
            assertThat(Arrays.equals(read(storage, at("/" + content.length)), content))
                    .isTrue();
        }
        assertThat(bucket.sessions).hasValue(1);
    }

    @Test
    void aSessionServesOnlyTheKeyThatOpenedIt() {
        StorageFactory stores = Stores.factory("hive.s3.endpoint=" + bucket.endpoint());
        TestContext queries = TestContext.on(stores)
                .catalog(context -> Stores.granting(location -> Optional.of(() -> Map.of(
                        "client.region",
                        "us-west-2",
                        "s3.access-key-id",
                        context.user(),
                        "s3.secret-access-key",
                        "a-dummy-secret"))));

        assertThat(queries.user(DirectoryBucketStandIn.ACCESS_KEY)
                        .build()
                        .storage()
                        .list(at("")))
                .isEmpty();
        assertThatThrownBy(() -> queries.user("another-key").build().storage().list(at("")))
                .hasMessageContaining("Access is denied");
    }
}
