-- Tables that Hudi 0.15.0 writes. MakeTables.java explains the form.

== hudi_0_15_log_compaction
SET spark.sql.parquet.enableVectorizedReader = false;
CREATE TABLE $t (id int, v string, ts bigint) USING hudi
  TBLPROPERTIES (type = 'mor', primaryKey = 'id', preCombineField = 'ts');
INSERT INTO $t VALUES (1, 'a', 10), (2, 'b', 10), (3, 'c', 10), (4, 'd', 10);
UPDATE $t SET v = 'x', ts = 11 WHERE id = 1;
REMEMBER;
DELETE FROM $t WHERE id = 2;
SET hoodie.log.compaction.inline = true;
SET hoodie.log.compaction.enable = true;
SET hoodie.log.compaction.blocks.threshold = 2;
UPDATE $t SET v = 'y', ts = 12 WHERE id = 1;
REMEMBER;
SET hoodie.log.compaction.inline = false;
UPDATE $t SET v = 'z', ts = 11 WHERE id = 3;

== hudi_0_15_delete_by_decimal
SET spark.sql.parquet.enableVectorizedReader = false;
SET hoodie.datasource.write.table.type = MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field = id;
SET hoodie.datasource.write.precombine.field = ts;
SET hoodie.datasource.write.payload.class = org.apache.hudi.common.model.DefaultHoodieRecordPayload;
WRITE upsert SELECT *, false _hoodie_is_deleted FROM VALUES (1, 'a', CAST(5.5 AS decimal(20, 4))),
  (2, 'a', CAST(5.5 AS decimal(20, 4))), (3, 'a', CAST(5.5 AS decimal(20, 4))), (4, 'a', CAST(5.5 AS decimal(20, 4))),
  (5, 'a', CAST(5.5 AS decimal(20, 4))), (6, 'a', CAST(5.5 AS decimal(20, 4))) AS v(id, v, ts);
WRITE upsert SELECT *, false _hoodie_is_deleted FROM VALUES (4, 'b', CAST(100.25 AS decimal(20, 4))),
  (5, 'b', CAST(-1.5 AS decimal(20, 4))), (6, 'b', CAST(5.5 AS decimal(20, 4))) AS v(id, v, ts);
WRITE upsert SELECT *, true _hoodie_is_deleted FROM VALUES (1, 'x', CAST(-1.5 AS decimal(20, 4))),
  (2, 'x', CAST(5.5 AS decimal(20, 4))), (3, 'x', CAST(100.25 AS decimal(20, 4))),
  (4, 'x', CAST(5.5 AS decimal(20, 4))) AS v(id, v, ts);
