package io.prestolakehouse.testing.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/**
 * One S3 Express directory bucket on loopback, as AWS's documentation describes it. It tells keys apart by their ids and
 * checks no signature. It also insists on a checksum, which AWS does not. It serves one request at a time.
 */
public final class DirectoryBucketStandIn implements AutoCloseable {
    public static final String BUCKET = "lake--usw2-az1--x-s3";
    public static final String ACCESS_KEY = "permitted-key";

    private static final String WRITE_ID = "x-amz-meta-lakehousewrite";
    private static final Set<String> UNSUPPORTED = Set.of("Content-MD5", "x-amz-acl", "x-amz-storage-class");
    private static final int PAGE_ENTRIES = 2;

    public final AtomicInteger sessions = new AtomicInteger();
    /** So many of the next uploads arrive with a bit flipped. */
    public final AtomicInteger toDamage = new AtomicInteger();

    private final HttpServer server;
    private final Map<String, Stored> objects = new HashMap<>();
    private final Map<String, Stored> parts = new HashMap<>();

    private static final class Stored {
        private final byte[] bytes;
        private final String writeId;
        private final String tag = UUID.randomUUID().toString().replace("-", "");
        private final Instant modified = Instant.now();

        Stored(byte[] bytes, String writeId) {
            this.bytes = bytes;
            this.writeId = writeId;
        }
    }

    private static final class Refusal extends Exception {
        private static final long serialVersionUID = 1;
        private final int status;

        Refusal(int status, String code) {
            super(code);
            this.status = status;
        }
    }

    public DirectoryBucketStandIn() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/" + BUCKET, exchange -> {
            try (exchange) {
                try {
                    serve(exchange, exchange.getRequestBody().readAllBytes());
                } catch (Refusal e) {
                    reply(
                            exchange,
                            e.status,
                            "<Error><Code>%1$s</Code><Message>%1$s</Message></Error>".formatted(e.getMessage()));
                }
            }
        });
        server.start();
    }

    public URI endpoint() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void serve(HttpExchange exchange, byte[] body) throws IOException, Refusal {
        Map<String, String> query = new HashMap<>();
        for (String pair : Splitter.on('&')
                .omitEmptyStrings()
                .split(Objects.toString(exchange.getRequestURI().getRawQuery(), ""))) {
            List<String> halves = Splitter.on('=').limit(2).splitToList(pair);
            query.put(halves.get(0), halves.size() == 1 ? "" : URLDecoder.decode(halves.get(1), UTF_8));
        }
        String credential = header(exchange, "Authorization");
        require(credential.contains("/s3express/aws4_request"), 403, "AccessDenied");
        if (query.containsKey("session")) {
            require(credential.contains("=" + ACCESS_KEY + "/"), 403, "AccessDenied");
            sessions.incrementAndGet();
            reply(exchange, 200, """
                    <CreateSessionResult><Credentials><AccessKeyId>session-key</AccessKeyId>
                    <SecretAccessKey>session-secret</SecretAccessKey><SessionToken>session-token</SessionToken>
                    <Expiration>%s</Expiration></Credentials></CreateSessionResult>
                    """.formatted(Instant.now().plusSeconds(300)));
            return;
        }
        require(
                credential.contains("=session-key/")
                        && header(exchange, "x-amz-s3session-token").equals("session-token"),
                403,
                "AccessDenied");
        require(UNSUPPORTED.stream().allMatch(name -> header(exchange, name).isEmpty()), 501, "NotImplemented");
        String key = exchange.getRequestURI()
                .getPath()
                .substring(BUCKET.length() + 1)
                .replaceFirst("^/", "");
        require(!key.contains("//"), 400, "InvalidRequest");
        if (query.containsKey("list-type")) {
            list(exchange, query);
        } else if (query.containsKey("uploads") || query.containsKey("uploadId")) {
            upload(exchange, key, query, body);
        } else if (exchange.getRequestMethod().equals("PUT")) {
            put(exchange, key, new Stored(checked(exchange, body), header(exchange, WRITE_ID)));
            reply(exchange, 200, "");
        } else if (exchange.getRequestMethod().equals("DELETE")) {
            objects.remove(key);
            reply(exchange, 204, "");
        } else {
            get(exchange, key);
        }
    }

    private void get(HttpExchange exchange, String key) throws IOException, Refusal {
        Stored object = objects.get(key);
        if (object == null) {
            throw new Refusal(404, "NoSuchKey");
        }
        exchange.getResponseHeaders().add("ETag", object.tag);
        exchange.getResponseHeaders().add(WRITE_ID, object.writeId);
        exchange.getResponseHeaders()
                .add(
                        "Last-Modified",
                        DateTimeFormatter.RFC_1123_DATE_TIME.format(object.modified.atOffset(ZoneOffset.UTC)));
        if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.getResponseHeaders().add("Content-Length", Integer.toString(object.bytes.length));
            reply(exchange, 200, "");
            return;
        }
        require(header(exchange, "If-Match").equals(object.tag), 412, "PreconditionFailed");
        List<Integer> range = Splitter.on('-')
                .splitToStream(header(exchange, "Range").replace("bytes=", ""))
                .map(Integer::valueOf)
                .toList();
        exchange.getResponseHeaders()
                .add("Content-Range", "bytes %s-%s/%s".formatted(range.get(0), range.get(1), object.bytes.length));
        byte[] bytes = Arrays.copyOfRange(object.bytes, range.get(0), range.get(1) + 1);
        exchange.sendResponseHeaders(206, bytes.length);
        exchange.getResponseBody().write(bytes);
    }

    private void put(HttpExchange exchange, String key, Stored object) throws Refusal {
        Stored old = objects.get(key);
        String expected = header(exchange, "If-Match");
        require(header(exchange, "If-None-Match").isEmpty() || old == null, 412, "PreconditionFailed");
        require(expected.isEmpty() || (old != null && old.tag.equals(expected)), 412, "PreconditionFailed");
        objects.put(key, object);
        exchange.getResponseHeaders().add("ETag", object.tag);
    }

    private void upload(HttpExchange exchange, String key, Map<String, String> query, byte[] body)
            throws IOException, Refusal {
        if (query.containsKey("uploads")) {
            require(header(exchange, "x-amz-checksum-algorithm").equals("CRC32"), 400, "InvalidRequest");
            reply(
                    exchange,
                    200,
                    "<InitiateMultipartUploadResult><UploadId>%s</UploadId></InitiateMultipartUploadResult>"
                            .formatted(header(exchange, WRITE_ID)));
            return;
        }
        String id = String.valueOf(query.get("uploadId"));
        if (query.containsKey("partNumber")) {
            Stored part = new Stored(checked(exchange, body), id);
            parts.put(id + "/" + query.get("partNumber"), part);
            exchange.getResponseHeaders().add("ETag", part.tag);
            reply(exchange, 200, "");
            return;
        }
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        int number = 0;
        for (String listed : Pattern.compile("<Part>.*?</Part>")
                .matcher(new String(body, UTF_8))
                .results()
                .map(MatchResult::group)
                .toList()) {
            number++;
            Stored part = parts.get(id + "/" + number);
            if (part == null || !listed.contains("<PartNumber>" + number + "<")) {
                throw new Refusal(400, "InvalidPartOrder");
            }
            require(listed.contains(part.tag) && listed.contains(crc32(part.bytes)), 400, "InvalidPart");
            whole.write(part.bytes);
        }
        require(number > 0, 400, "MalformedXML");
        put(exchange, key, new Stored(whole.toByteArray(), id));
        reply(exchange, 200, "<CompleteMultipartUploadResult/>");
    }

    private void list(HttpExchange exchange, Map<String, String> query) throws IOException, Refusal {
        String prefix = query.getOrDefault("prefix", "");
        require(prefix.isEmpty() || prefix.endsWith("/"), 400, "InvalidArgument");
        require("/".equals(query.get("delimiter")) && !query.containsKey("start-after"), 400, "InvalidArgument");
        List<String> names = new ArrayList<>(objects.keySet().stream()
                .filter(key -> key.startsWith(prefix))
                .map(key -> prefix + key.substring(prefix.length()).replaceFirst("/.*", "/"))
                .distinct()
                .toList());
        Collections.shuffle(names, new Random(1));
        int start = Integer.parseInt(query.getOrDefault("continuation-token", "0"));
        int end = Math.min(names.size(), start + PAGE_ENTRIES);
        StringBuilder page = new StringBuilder("<ListBucketResult><EncodingType>url</EncodingType>");
        for (String name : names.subList(start, end)) {
            Stored object = objects.get(name);
            String encoded = URLEncoder.encode(name, UTF_8);
            page.append(
                    object == null
                            ? "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>".formatted(encoded)
                            : "<Contents><Key>%s</Key><Size>%s</Size><LastModified>%s</LastModified></Contents>"
                                    .formatted(encoded, object.bytes.length, object.modified));
        }
        if (end < names.size()) {
            page.append("<NextContinuationToken>").append(end).append("</NextContinuationToken>");
        }
        reply(exchange, 200, page + "</ListBucketResult>");
    }

    private byte[] checked(HttpExchange exchange, byte[] body) throws Refusal {
        if (toDamage.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
            body[0] = (byte) (body[0] ^ 1);
        }
        require(header(exchange, "x-amz-checksum-crc32").equals(crc32(body)), 400, "BadDigest");
        return body;
    }

    private static String crc32(byte[] bytes) {
        CRC32 checksum = new CRC32();
        checksum.update(bytes);
        return Base64.getEncoder().encodeToString(Ints.toByteArray((int) checksum.getValue()));
    }

    private static String header(HttpExchange exchange, String name) {
        return Objects.toString(exchange.getRequestHeaders().getFirst(name), "");
    }

    private static void require(boolean condition, int status, String code) throws Refusal {
        if (!condition) {
            throw new Refusal(status, code);
        }
    }

    private static void reply(HttpExchange exchange, int status, String text) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        boolean empty = bytes.length == 0 || exchange.getRequestMethod().equals("HEAD");
        exchange.sendResponseHeaders(status, empty ? -1 : bytes.length);
        if (!empty) {
            exchange.getResponseBody().write(bytes);
        }
    }
}
